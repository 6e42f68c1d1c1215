import { Option, type Command } from 'commander';
import { connect } from '../connection/connect.js';
import type { SourceOptions } from '../connectors/source.js';
import { print } from '../output.js';
import { addedText, connectorsText } from '../text/connectors.js';
import { writeCommand, type WriteOptions } from './options.js';

type AddOptions = SourceOptions & WriteOptions & { replace?: boolean };

const EXAMPLES = `
Examples:
  harness connector add memory -- npx -y @modelcontextprotocol/server-memory
  harness connector add tracker --url https://example.com/mcp --header "Authorization: Bearer $TOKEN"
  harness connector add shop --openapi shop.yaml --base-url https://example.com/api`;

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

async function add(name: string, argv: string[], options: AddOptions, command: Command): Promise<void> {
  const client = connect('decision');
  const { sourceOf } = await import('../connectors/source.js');
  const source = await sourceOf(argv, options);
  const added = await client.add_connector({ name, source, replace: options.replace, request_id: options.requestId });
  print(command, added, () => addedText(added));
}

export function registerConnectorCommands(program: Command): void {
  const connector = program.command('connector').description('give agents MCP servers and OpenAPI services');
  writeCommand(connector, 'add <name> [command...]', 'add an MCP server or an OpenAPI 3 service')
    .option('--url <url>', 'an MCP server over Streamable HTTP')
    .option('--openapi <file-or-url>', 'an OpenAPI 3 document, in JSON or YAML')
    .option('--base-url <url>', "where the service is, in place of the document's first server")
    .option('--header <header>', '"Name: value", sent with every request; repeatable', collect)
    .addOption(
      new Option('--env <variable>', 'NAME=VALUE for the command, or NAME to pass on yours; repeatable')
        .argParser(collect)
        .conflicts(['url', 'openapi']),
    )
    .addOption(new Option('--cwd <dir>', 'where the command runs (default: here)').conflicts(['url', 'openapi']))
    .option('--replace', 'replace the connector of this name, and read its methods anew')
    .addHelpText('after', EXAMPLES)
    .action(add);

  connector
    .command('list')
    .description('list the connectors, without their credentials')
    .action(async (_: unknown, command: Command) => {
      const result = await connect().list_connectors({});
      print(command, result, () => connectorsText(result.connectors));
    });

  writeCommand(connector, 'remove <name>', 'forget a connector and its credentials').action(
    async (name: string, { requestId }: WriteOptions, command: Command) => {
      const removed = await connect().remove_connector({ name, request_id: requestId });
      print(command, removed, () => `Removed ${removed.name}.`);
    },
  );
}
