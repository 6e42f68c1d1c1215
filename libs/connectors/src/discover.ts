import { failureOf, HarnessError, type ConnectorSource } from '@harness/contracts';
import {
  CONNECTOR_LIMITS,
  descriptionOf,
  fieldsOf,
  type Definition,
  type McpSource,
  type OpenApiSource,
} from './definition.js';
import { mcpMethods } from './mcp/mcp-methods.js';
import { McpServer } from './mcp/mcp-server.js';
import { connectorName } from './names.js';
import { baseUrlOf, fetchDocument, keyNames, parseDocument } from './openapi/document.js';
import { openApiMethods } from './openapi/openapi-methods.js';
import { Secrets } from './secrets.js';

type Found = Omit<Definition, 'name'>;

async function discoverMcp(source: McpSource, signal: AbortSignal): Promise<Found> {
  const server = new McpServer(source);
  const secrets = new Secrets(source);
  try {
    const found = mcpMethods(secrets.hide(await server.listTools(signal)));
    return { source, instructions: descriptionOf(secrets.hide(await server.instructions())), ...found };
  } catch (error) {
    throw secrets.failure(failureOf(error, 'connector_failed'));
  } finally {
    await server.close();
  }
}

async function discoverOpenApi(given: ConnectorSource & { kind: 'openapi' }, signal: AbortSignal): Promise<Found> {
  const { document_url, headers } = given;
  let text = given.document ?? '';
  if (document_url !== undefined) {
    const url = new URL(document_url);
    // A document is often kept on another's host, which must not see the service's credentials.
    const isService = given.base_url !== undefined && new URL(given.base_url).origin === url.origin;
    text = await fetchDocument(url, isService ? headers : {}, signal).catch((error: unknown) => {
      throw HarnessError.from(failureOf(error, 'connector_failed'));
    });
  }
  const document = parseDocument(text);
  const base_url = given.base_url ?? baseUrlOf(document, document_url);
  const configured = [...new URL(base_url).searchParams.keys()].map((name) => name.toLowerCase());
  const key_parameters = [...keyNames(document, 'query'), ...configured];
  const source: OpenApiSource = { kind: 'openapi', base_url, headers, key_parameters };
  const secrets = new Secrets(source);
  const instructions = descriptionOf(secrets.hide(fieldsOf(document.info).description));
  return { source, instructions, ...secrets.hide(openApiMethods(document, source)) };
}

/** Finds a connector's methods. They stay as they are found now, so a server cannot later call a write a read. */
export async function discover(given_name: string, source: ConnectorSource): Promise<Definition> {
  const name = connectorName(given_name);
  const signal = AbortSignal.timeout(CONNECTOR_LIMITS.discovery_ms);
  const found = await (source.kind === 'openapi' ? discoverOpenApi(source, signal) : discoverMcp(source, signal));
  if (found.methods.length === 0)
    throw new HarnessError('invalid_input', `It offers nothing that can be called. ${found.left_out[0] ?? ''}`.trim());
  if (found.methods.length > CONNECTOR_LIMITS.methods)
    throw new HarnessError('too_large', `It has over ${CONNECTOR_LIMITS.methods} methods. Split it into connectors.`);
  return { name, ...found };
}
