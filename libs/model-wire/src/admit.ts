import { HarnessError, messageOf, oneLine, visible } from '@harness/contracts';
import type { Backend, Outbound } from './format.js';
import { Assembler } from './pivot/assembler.js';
import { fit } from './pivot/fit.js';
import { providerFormats } from './providers.js';
import { BodyPipe, StreamPipe, type ReplyPipe } from './reply-pipe.js';
import { MAX_REQUEST_BYTES, type Route } from './routes.js';

export interface AdmittedRequest extends Outbound {
  /** Whether the agent wants a stream. */
  streamed: boolean;
  dropped_tools: string[];
  /** The hints that this provider has no place for. */
  left_out: string[];
  /** For one try's reply. The ids in a translated reply derive from `id`. */
  pipe(id: string, now_ms: number): ReplyPipe;
}

function admitJson({ format, url }: Route, json: unknown, backend: Backend, tools: string[]): AdmittedRequest {
  const provider = providerFormats[backend.provider];
  const { request, streamed } = format.parse(json, url);
  const dropped_tools = format.narrow(request, tools);
  const conversation = format === provider ? undefined : fit(format.read(request), backend);
  return {
    ...provider.prepare(conversation ? provider.write(conversation, backend) : request, backend),
    streamed,
    dropped_tools,
    left_out: conversation?.left_out ?? [],
    pipe(id, now_ms) {
      if (!conversation && !streamed) return new BodyPipe((reply) => format.usageOf(reply));
      const writer = format.writer(request, id, now_ms);
      const assembler = conversation && new Assembler(writer, conversation.naming, id);
      return new StreamPipe(provider.decoder, writer, streamed, assembler);
    },
  };
}

/**
 * Checks an agent's request for a reply or a token count, drops each tool that is not in `tools`, and puts the request
 * in the backend's format. A tool in a namespace is listed as `NAMESPACE__NAME`. Throws `too_large` or `invalid_input`.
 */
export function admit(route: Route, body: Buffer, backend: Backend, tools: string[]): AdmittedRequest {
  if (body.length > MAX_REQUEST_BYTES)
    throw new HarnessError('too_large', 'The model request is over 32 MB. Send fewer or smaller files.');
  try {
    return admitJson(route, JSON.parse(body.toString()), backend, tools);
  } catch (error) {
    // Besides a fault of shape, this catches JSON that does not parse or is nested too deeply to write out.
    const reason = oneLine(visible(messageOf(error)), 400);
    throw new HarnessError('invalid_input', `The model request was refused: ${reason}. Correct it and send it again.`);
  }
}
