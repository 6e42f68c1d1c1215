import { HarnessError } from '@harness/contracts';
import { row, type Aggregate, type EventsOf } from '@harness/event-store';
import { tokenRows, type TokenDoc } from '@harness/read-models';

/** Only the token's hash is stored. */
type Issued = Omit<TokenDoc, 'created_ms'> & { hash: string };

export type Token = Issued & { created_ms: number; revoked: boolean };
export type TokenCommand = ({ type: 'issue' } & Issued) | { type: 'revoke' };
export type TokenEvent = EventsOf<{ 'token.issued': Issued; 'token.revoked': object }>;

export const tokens: Aggregate<Token | undefined, TokenCommand, TokenEvent> = {
  name: 'token',
  initial: undefined,
  decide(command, token) {
    if (command.type === 'issue') {
      const { type: _type, ...data } = command;
      return [{ type: 'token.issued', data }];
    }
    if (token && !token.revoked) return [{ type: 'token.revoked', data: {} }];
    throw new HarnessError('not_found', 'There is no such token. List them with "harness token list".');
  },
  evolve: (token, { type, data }, created_ms) =>
    type === 'token.issued' ? { ...data, created_ms, revoked: false } : token && { ...token, revoked: true },
  project(token, id) {
    if (!token) return [];
    const { hash, revoked, ...doc } = token;
    return [row(tokenRows, id, revoked ? undefined : { hash, doc })];
  },
};
