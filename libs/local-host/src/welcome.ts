/** What a user needs to know once a host runs. `harness` is the command that reaches it. */
export function firstSteps(url: string, harness: string, fromAnotherTerminal: boolean): string[] {
  return [
    `Give it an API key${fromAnotherTerminal ? ', from another terminal' : ''}:`,
    `  ${harness} auth set anthropic`,
    'Sign in to the inbox:',
    `  ${harness} open`,
    `Connect an MCP client to ${url}/mcp with the header "Authorization: Bearer TOKEN". Make the token with:`,
    `  ${harness} token create --role client`,
  ];
}
