import { createHash, randomUUID } from 'node:crypto';

const AFTER_THINKING = 'toolu_thought';

export function signatureOf(thinking: string): string {
  return createHash('sha512').update(thinking).digest('base64');
}

/** The id records whether thinking came before the call, so that the server can miss it later and keep no state. */
export function newCallId(afterThinking: boolean): string {
  return `${afterThinking ? AFTER_THINKING : 'toolu_'}${randomUUID().replaceAll('-', '')}`;
}

export function followedThinking(callId: string): boolean {
  return callId.startsWith(AFTER_THINKING);
}
