import { Readable } from 'node:stream';
import Anthropic from '@anthropic-ai/sdk';
import type { Message, MessageCreateParamsNonStreaming as Request } from '@anthropic-ai/sdk/resources/messages';
import pRetry from 'p-retry';
import type { ModelRelay } from '../models/model-relay.js';

const RETRIES = 4;

/** Hears a reply's text as it is written. `reply` differs from one try to the next. */
export type Listener = (piece: { reply: string; block: number; kind: 'message' | 'thought'; text: string }) => void;

/** The native agent's way to the model: the relay that a sandbox would reach, without a socket between. */
export class Model {
  private readonly client: Anthropic;

  constructor(relay: ModelRelay) {
    const send = (_url: unknown, { body, signal }: RequestInit = {}): Promise<Response> =>
      new Promise((resolve, reject) => {
        // The relay does not hear of an abort while it holds the request for more budget.
        signal?.addEventListener('abort', () => reject(signal.reason));
        const request = {
          url: '/v1/messages',
          headers: { 'anthropic-version': '2023-06-01' },
          body: Buffer.from(body as string),
          signal: signal!,
        };
        relay
          .forward(request, async (reply) => {
            resolve(new Response(Readable.toWeb(reply) as ReadableStream, { status: reply.statusCode }));
          })
          .catch(reject);
      });
    // A request may wait for hours while the user decides on more budget.
    const options = { maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: 'off' } as const;
    this.client = new Anthropic({ ...options, apiKey: 'none', authToken: null, baseURL: 'http://relay', fetch: send });
  }

  /** Tries again if the stream is cut. The proxy has already retried whatever it answers with a status. */
  ask(request: Request, signal: AbortSignal, listener?: Listener): Promise<Message> {
    const once = async (): Promise<Message> => {
      const stream = this.client.messages.stream(request, { signal });
      stream.on('streamEvent', (event, { id: reply }) => {
        if (event.type !== 'content_block_delta') return;
        const { delta, index: block } = event;
        if (delta.type === 'text_delta') listener?.({ reply, block, kind: 'message', text: delta.text });
        if (delta.type === 'thinking_delta') listener?.({ reply, block, kind: 'thought', text: delta.thinking });
      });
      return stream.finalMessage();
    };
    const shouldRetry = ({ error }: { error: Error }): boolean =>
      !(error instanceof Anthropic.APIError) || (error.status ?? 500) >= 500;
    return pRetry(once, { retries: RETRIES, minTimeout: 250, shouldRetry, signal });
  }
}
