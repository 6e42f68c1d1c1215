import { Bus } from '@harness/bus';
import {
  addressOf,
  HarnessError,
  mayPass,
  unwrap,
  type ArgsOf,
  type Caller,
  type CommandName,
  type Failure,
  type Reply,
  type RequestKey,
  type ResultOf,
} from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { newId } from '@harness/platform';
import { digestOf } from '@harness/policy';
import { Injectable } from '@nestjs/common';
import { firstValueFrom, from, of, timeout } from 'rxjs';

const RESEND_MS = 2500;
/** Under the minute after which MCP clients give up, even with the default wait on top. */
const PATIENCE_MS = 20_000;
/** Late is better than never for these. */
const NEVER_EXPIRES: CommandName[] = ['session.stop'];

export interface Call {
  caller: Caller;
  request_id?: string;
  /** Aborts when the caller has gone. That ends a wait, and nothing else. */
  signal?: AbortSignal;
}

export function requestKey({ request_id }: Call, name: string, args: unknown): RequestKey {
  return { id: request_id ?? newId(), digest: digestOf({ name, args }) };
}

/** Undefined if none comes within the time. */
function firstOf(replies: Promise<Reply | undefined>[], wait_ms: number): Promise<Reply | undefined> {
  return firstValueFrom(from(Promise.race(replies)).pipe(timeout({ first: wait_ms, with: () => of(undefined) })));
}

/** Turns a call into a command, and finds its outcome: in the reply, or failing that in its receipt. */
@Injectable()
export class CommandsService {
  constructor(
    private readonly bus: Bus,
    private readonly store: EventStore,
  ) {}

  async send<Name extends CommandName>(
    name: Name,
    args: ArgsOf<Name>,
    call: Call,
    runner?: string,
  ): Promise<ResultOf<Name>> {
    const request = requestKey(call, name, args);
    const deadline = Date.now() + PATIENCE_MS;
    const expires_at = NEVER_EXPIRES.includes(name) ? undefined : deadline;
    const envelope = { name, args, request, caller: call.caller, expires_at };
    const address = addressOf(name, runner);
    let obstacle: Failure | undefined;
    // Bad input leaves no receipt, so the reply to an earlier copy may be the only word of it.
    const earlier: Promise<Reply | undefined>[] = [];
    const ifFinal = (reply: Reply | undefined): Reply | Promise<never> => {
      if (reply && !('failure' in reply && mayPass(reply.failure))) return reply;
      obstacle = reply?.failure ?? obstacle;
      // A later copy can still succeed.
      return new Promise(() => {});
    };
    do {
      const latest = this.bus.request(address, envelope, PATIENCE_MS);
      const reply =
        (await firstOf([latest, ...earlier], RESEND_MS)) ??
        (await this.store.savedReply(request).catch(() => undefined));
      if (reply) return unwrap(reply as Reply<ResultOf<Name>>);
      earlier.push(latest.then(ifFinal));
    } while (Date.now() < deadline);

    const cause = `The ${addressOf(name)} service did not answer in time, so this may or may not have happened.`;
    const next = `Repeat the call with the request id ${request.id} to find out: nothing will happen twice.`;
    const message = [cause, obstacle && `It last said: ${obstacle.message}`, next].filter(Boolean).join(' ');
    throw new HarnessError('outcome_unknown', message, { request_id: request.id });
  }
}
