import type { Bus } from '@harness/bus';
import { HarnessError, type Reply } from '@harness/contracts';
import type { EventStore } from '@harness/event-store';
import { jest } from '@jest/globals';
import { CommandsService } from './commands.service.js';

const refusal = (...args: ConstructorParameters<typeof HarnessError>) => ({
  failure: new HarnessError(...args).toJSON(),
});

/** Starts a task at a service that stores no receipt, and takes this long over each copy of the command. */
async function startAt(...copies: [after_ms: number, reply: Reply][]) {
  const request: Bus['request'] = (_address, _envelope, timeout_ms) =>
    new Promise((resolve) => {
      const [after_ms, reply] = copies.length > 1 ? copies.shift()! : copies[0]!;
      setTimeout(() => resolve(reply), after_ms);
      setTimeout(() => resolve(undefined), timeout_ms);
    });
  const store = { savedReply: () => Promise.resolve(undefined) };
  const outcome = new CommandsService({ request } as Bus, store as unknown as EventStore)
    .send('session.start', { task: 'Fix it' }, { caller: { role: 'owner', name: 'owner' } })
    .catch((error: HarnessError) => error.toJSON());
  await jest.runAllTimersAsync();
  return outcome;
}

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

it('passes on a refusal that comes after the command was sent again', async () => {
  expect(await startAt([4000, refusal('too_large', 'The folder is too large.')])).toMatchObject({ code: 'too_large' });
});

it('does not call a start failed while a later copy can still succeed', async () => {
  const value = { session: 'a', turn: 'b' };
  expect(await startAt([8000, refusal('unavailable', 'No runner.')], [7000, { value }])).toEqual(value);
});

it('names what was in the way when the outcome stays unknown', async () => {
  expect(await startAt([8000, refusal('unavailable', 'No runner.')])).toMatchObject({
    code: 'outcome_unknown',
    message: expect.stringContaining('No runner.'),
  });
});
