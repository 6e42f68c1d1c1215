import { randomUUID } from 'node:crypto';
import { MIMEType } from 'node:util';
import { HarnessError } from '@harness/contracts';
import { fetchWithinOrigin } from '../bounded-fetch.js';
import {
  CONNECTOR_LIMITS,
  type Backend,
  type CallOptions,
  type Method,
  type OpenApiSource,
  type RequestPlan,
} from '../definition.js';
import { parseJson } from '../json-text.js';
import { JSON_TYPE, requestOf } from './request.js';

const TEXT_TYPE = /^text\/|xml|yaml|json|javascript|urlencoded/i;
/** A gateway gave up, and the service behind it may have gone on. */
const NO_VERDICT = [502, 504];

async function valueOf(reply: Response): Promise<unknown> {
  const bytes = Buffer.from(await reply.arrayBuffer());
  if (bytes.length === 0) return null;
  const content_type = reply.headers.get('content-type') ?? 'text/plain';
  if (!TEXT_TYPE.test(content_type)) return { content_type, base64: bytes.toString('base64') };
  const text = new TextDecoder(new MIMEType(content_type).params.get('charset') ?? undefined).decode(bytes);
  return JSON_TYPE.test(content_type) ? parseJson(text) : text;
}

export class OpenApiService implements Backend {
  constructor(private readonly source: OpenApiSource) {}

  async call(method: Method, input: Record<string, unknown>, options: CallOptions): Promise<unknown> {
    const { signal, idempotency_key = randomUUID() } = options;
    const plan = method.request as RequestPlan;
    const { url, headers, body } = requestOf(this.source, plan, input);
    if (plan.idempotency_header) headers.set(plan.idempotency_header, idempotency_key);
    // This encodes a form, and adds the header that names its boundary.
    const encoded = new Request(url, { method: plan.verb, headers, body });
    const init = {
      method: plan.verb,
      headers: [...encoded.headers],
      body: body && (await encoded.arrayBuffer()),
      signal,
    };
    const reply = await fetchWithinOrigin(url, init, CONNECTOR_LIMITS.result_bytes);
    if (reply.ok) return valueOf(reply);
    const message = `HTTP ${reply.status} ${await reply.text()}`.trim();
    throw NO_VERDICT.includes(reply.status) ? new Error(message) : new HarnessError('connector_failed', message);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
