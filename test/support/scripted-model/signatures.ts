import { createHash, randomUUID } from 'node:crypto';
import type { Format } from './script.js';

const AFTER_THINKING = 'toolu_thought';

export function signatureOf(thinking: string): string {
  return createHash('sha512').update(thinking).digest('base64');
}

export function newId(prefix: string): string {
  return prefix + randomUUID().replaceAll('-', '');
}

/** The id records whether thinking came before the call, so that the server can miss it later and keep no state. */
export function newCallId(afterThinking: boolean): string {
  return newId(afterThinking ? AFTER_THINKING : 'toolu_');
}

export function followedThinking(callId: string): boolean {
  return callId.startsWith(AFTER_THINKING);
}

/** Reasoning state that only this format's server would take back. It is base64, as Gemini requires. */
export function seal(format: Format): string {
  return Buffer.from(newId(`${format}:`)).toString('base64');
}

export function isSealed(format: Format, sealed: string): boolean {
  return new RegExp(`^${format}:[0-9a-f]{32}$`).test(Buffer.from(sealed, 'base64').toString());
}
