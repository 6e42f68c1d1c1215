import { HarnessError, MAX_OPENAPI_BYTES, messageOf } from '@harness/contracts';
import { parse } from 'yaml';
import { fetchWithinOrigin } from '../bounded-fetch.js';
import { fieldsOf, itemsOf } from '../definition.js';

/** Parsing holds up the runner, for about two seconds at this size. */
const MAX_YAML_CHARS = 4 * 2 ** 20;

export type OpenApiDocument = Record<string, unknown>;

function parsed(text: string): unknown {
  if (text.trimStart().startsWith('{')) return JSON.parse(text.trimStart());
  if (text.length > MAX_YAML_CHARS)
    throw new Error('YAML of over 4 MiB is too slow to read. Give the document as JSON.');
  // An alias may lead back into its own anchor. JSON refuses that, and so ends it here.
  return JSON.parse(JSON.stringify(parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' })));
}

export function parseDocument(text: string): OpenApiDocument {
  let document: OpenApiDocument;
  try {
    document = fieldsOf(parsed(text));
  } catch (error) {
    throw new HarnessError(
      'invalid_input',
      `The document cannot be read as JSON or YAML: ${messageOf(error).split('\n')[0]}`,
    );
  }
  if (/^3(\.|$)/.test(String(document.openapi))) return document;
  const next = 'swagger' in document ? 'It is Swagger 2: convert it first.' : 'It has no field "openapi: 3.x".';
  throw new HarnessError('invalid_input', `That is not an OpenAPI 3 document. ${next}`);
}

export async function fetchDocument(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<string> {
  const reply = await fetchWithinOrigin(url, { headers, signal }, MAX_OPENAPI_BYTES);
  if (reply.ok) return reply.text();
  await reply.body?.cancel();
  const next = "Check the address. Headers go with this request only if --base-url names the document's own host.";
  throw new HarnessError('connector_failed', `${url.origin} answered HTTP ${reply.status} for the document. ${next}`);
}

/** The first of a list of servers, with its variables' defaults. It may be relative. */
export function firstServer(servers: unknown): string | undefined {
  const { url, variables } = fieldsOf(itemsOf(servers)[0]);
  if (typeof url !== 'string') return undefined;
  return url.replace(/\{([^{}]+)\}/g, (_, name: string) => String(fieldsOf(fieldsOf(variables)[name]).default));
}

export function baseUrlOf(document: OpenApiDocument, document_url?: string): string {
  const server = firstServer(document.servers) ?? '/';
  const url = URL.canParse(server, document_url) ? new URL(server, document_url) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
  throw new HarnessError('invalid_input', "The document does not give its server's whole address. Add --base-url.");
}

/** In lower case, the names under which the document's security schemes send a key in `place`. */
export function keyNames(document: OpenApiDocument, place: 'header' | 'query'): string[] {
  const schemes = Object.values(fieldsOf(fieldsOf(document.components).securitySchemes)).map(fieldsOf);
  return schemes.filter((scheme) => scheme.in === place).map(({ name }) => String(name).toLowerCase());
}
