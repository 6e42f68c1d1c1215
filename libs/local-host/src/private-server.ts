import { randomBytes } from 'node:crypto';
import type { Program } from './supervised.js';

/** A server of one home. Its address, which holds the password, is known before it runs and outlasts restarts. */
export interface PrivateServer extends Program {
  url: string;
}

export function generatePassword(): string {
  return randomBytes(24).toString('hex');
}
