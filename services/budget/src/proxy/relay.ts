import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { costOf, inputTokensOf, type Price, type ReplyPipe } from '@harness/model-wire';
import type { CallCommand, Input } from '../ledger/call.decider.js';
import type { ProviderResponse } from './provider.client.js';
import { Refusal } from './refusal.js';

/** Agents give up on a quiet stream, and a model may think for minutes. */
const KEEP_ALIVE_MS = 1000;

/**
 * Streams the provider's reply to the agent, and settles the call from the usage in it. The last bytes wait for
 * the ledger, so a turn never ends before its cost is known.
 */
export async function relay(options: {
  from: ProviderResponse;
  to: ServerResponse;
  pipe: ReplyPipe;
  streamed: boolean;
  price: Price;
  signal: AbortSignal;
  /** Asks the provider what the input was. */
  countInput(): Promise<Input | undefined>;
  record(command: CallCommand): Promise<void>;
}): Promise<void> {
  const { from, to, pipe, streamed, price, signal } = options;
  let inputKnown: Promise<void> | undefined;

  if (streamed) to.writeHead(200, { 'content-type': 'text/event-stream' });
  const quiet = streamed
    ? setInterval(() => to.writableNeedDrain || to.write(pipe.keepAlive()), KEEP_ALIVE_MS)
    : undefined;
  // Without it, a cut stream is charged its worst-case input.
  const learnInput = async (input: Input | undefined): Promise<void> =>
    input && options.record({ type: 'learn_input', input }).catch(() => {});
  try {
    for await (const chunk of from.body as AsyncIterable<Buffer>) {
      const ready = pipe.feed(chunk);
      if (ready) quiet?.refresh();
      if (ready && !to.write(ready)) await once(to, 'drain', { signal });
      const { input } = pipe;
      if (input && !pipe.final())
        inputKnown ??= learnInput({ input_tokens: inputTokensOf(input), input_nanos: costOf(input, price) });
      if (pipe.failed) break;
    }
  } catch {
    // One side went away. The pipe knows how far the reply got.
  }
  clearInterval(quiet);

  const usage = pipe.final();
  await inputKnown;
  if (usage) {
    const tokens = { input_tokens: inputTokensOf(usage), output_tokens: usage.output_tokens };
    await options.record({ type: 'settle', charge: { nanos: costOf(usage, price), ...tokens, estimated: false } });
  } else {
    // OpenAI gives no figure until the end, and the worst case is several times the truth.
    if (!inputKnown) await learnInput(await options.countInput());
    await options.record({ type: 'estimate', output_seen: pipe.output_seen });
  }

  const ending = pipe.end();
  if ('failure' in ending) throw new Refusal({ failure: ending.failure, final: false });
  if (ending.drop) return void to.destroy();
  if (!streamed) to.writeHead(200, { 'content-type': 'application/json' });
  to.end(ending.body);
}
