import { visibleLine } from '@harness/client';
import type { ConnectorSummary } from '@harness/contracts';
import { table } from './style.js';

const KINDS = { stdio: 'MCP over stdio', http: 'MCP over HTTP', openapi: 'OpenAPI' };

export function connectorsText(connectors: ConnectorSummary[]): string {
  if (connectors.length === 0) return 'No connectors. See `harness connector add --help`.';
  const rows = connectors.map(({ name, kind, address, methods, read_only_methods, settings }) => [
    name,
    KINDS[kind],
    address,
    String(methods),
    String(read_only_methods),
    settings.join(', ') || '-',
  ]);
  return table(['NAME', 'KIND', 'ADDRESS', 'METHODS', 'READ-ONLY', 'SETTINGS'], rows);
}

export function addedText({ name, address, methods, read_only_methods, left_out }: ConnectorSummary): string {
  const added = `Added ${name} (${address}). Methods that only read, and go ahead: ${read_only_methods}. Methods that ask you first: ${methods - read_only_methods}.`;
  return [added, ...left_out.map((reason) => `Left out ${reason}`)].map(visibleLine).join('\n');
}
