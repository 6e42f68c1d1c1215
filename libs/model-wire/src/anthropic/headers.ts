import type { IncomingHttpHeaders } from 'node:http';

/**
 * Betas that change the price, the context window or the way of signing in, or that have the provider act for the agent.
 * Others pass, since agents add new ones with each release and what a body may ask for is an allowlist.
 */
const WITHHELD_BETA =
  /^(context-1m|fast-mode|server-side-fallback|fallback-credit|compact-|advisor|user-profiles|oauth|mcp-|code-execution|web-|files-api|skills|message-threads|resumption)/;

export function headers(key: string, agentHeaders: IncomingHttpHeaders): Record<string, string> {
  const version = String(agentHeaders['anthropic-version']);
  const betas = String(agentHeaders['anthropic-beta'] ?? '')
    .split(',')
    .map((beta) => beta.trim())
    .filter((beta) => /^[a-z\d-]+$/.test(beta) && !WITHHELD_BETA.test(beta));
  return {
    'anthropic-version': /^\d{4}-\d\d-\d\d$/.test(version) ? version : '2023-06-01',
    ...(betas.length > 0 && { 'anthropic-beta': betas.join(',') }),
    'x-api-key': key,
  };
}
