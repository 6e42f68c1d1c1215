import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { anthropic, costOf, inputTokensOf, type Price, type Usage } from '@harness/model-wire';
import type { CallCommand } from '../ledger/call.decider.js';
import type { ProviderResponse } from './provider.client.js';

/**
 * Streams the provider's reply to the agent, and settles the call from the usage in it. The last bytes wait for
 * the ledger, so a turn never ends before its cost is known.
 */
export async function relay(options: {
  from: ProviderResponse;
  to: ServerResponse;
  streamed: boolean;
  price: Price;
  signal: AbortSignal;
  record(command: CallCommand): Promise<void>;
}): Promise<void> {
  const { from, to, streamed, price, signal } = options;
  const meter = anthropic.meter(streamed);
  const tail: Buffer[] = [];
  let inputKnown: Promise<void> | undefined;

  to.writeHead(200, { 'content-type': streamed ? 'text/event-stream' : 'application/json' });
  const learnInput = (input: Usage): Promise<void> =>
    options
      .record({ type: 'learn_input', input: { input_tokens: inputTokensOf(input), input_nanos: costOf(input, price) } })
      // Without it, a cut stream is charged its worst-case input.
      .catch(() => {});
  try {
    for await (const chunk of from.body as AsyncIterable<Buffer>) {
      meter.feed(chunk);
      if (!streamed || meter.ended) tail.push(chunk);
      else if (!to.write(chunk)) await once(to, 'drain', { signal });
      if (streamed && meter.input && !meter.final()) inputKnown ??= learnInput(meter.input);
    }
  } catch {
    // One side went away. The meter knows how far the reply got.
  }

  const usage = meter.final();
  await inputKnown;
  if (usage) {
    const tokens = { input_tokens: inputTokensOf(usage), output_tokens: usage.output_tokens };
    await options.record({ type: 'settle', charge: { nanos: costOf(usage, price), ...tokens, estimated: false } });
  } else {
    await options.record({ type: 'estimate', output_seen: meter.output_seen });
  }

  if (meter.ended) to.end(Buffer.concat(tail));
  else if (streamed) to.end(anthropic.streamError('The provider ended its reply early.'));
  else to.destroy();
}
