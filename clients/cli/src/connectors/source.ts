import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { HarnessError, MAX_OPENAPI_BYTES, messageOf, type Input } from '@harness/contracts';
import readBody from 'raw-body';

export interface SourceOptions {
  url?: string;
  openapi?: string;
  baseUrl?: string;
  header?: string[];
  env?: string[];
  cwd?: string;
}

function refuse(message: string): never {
  throw new HarnessError('invalid_input', message);
}

/** No message quotes the text, which is likely to hold a credential. */
function headerOf(text: string): [string, string] {
  const [, name = '', value = ''] = /^([^:]+):\s*(\S.*)$/s.exec(text) ?? refuse('Write a header as "Name: value".');
  return [name.trim(), value.trim()];
}

function variableOf(text: string): [string, string] {
  const [, name = '', value = process.env[name]] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
  return [name, value ?? refuse('An --env names no variable that is set here. Export it, or write NAME=VALUE.')];
}

async function readDocument(file: string): Promise<string> {
  const bytes = await readBody(createReadStream(file), { limit: MAX_OPENAPI_BYTES }).catch((error: unknown) =>
    refuse(
      `${file} cannot be read: ${messageOf(error)}. Give a file of at most ${MAX_OPENAPI_BYTES / 2 ** 20} MiB, or a URL.`,
    ),
  );
  return new TextDecoder().decode(bytes);
}

export async function sourceOf(argv: string[], options: SourceOptions): Promise<Input<'add_connector'>['source']> {
  const { url, openapi, baseUrl: base_url, header = [], env = [], cwd = '.' } = options;
  const [command, ...args] = argv;
  if ([command, url, openapi].filter((given) => given !== undefined).length !== 1)
    refuse(
      'Give one of: --url for an MCP server, --openapi for a document, or -- and a command that starts an MCP server.',
    );
  if (base_url !== undefined && openapi === undefined) refuse('--base-url goes with --openapi.');
  if (command !== undefined) {
    if (header.length > 0) refuse('A command takes no --header. Give it --env.');
    return { kind: 'stdio', command, args, env: Object.fromEntries(env.map(variableOf)), cwd: resolve(cwd) };
  }
  const headers = Object.fromEntries(header.map(headerOf));
  if (openapi === undefined) return { kind: 'http', url: url ?? '', headers };
  const document = /^https?:\/\//i.test(openapi)
    ? { document_url: openapi }
    : { document: await readDocument(openapi) };
  return { kind: 'openapi', ...document, base_url, headers };
}
