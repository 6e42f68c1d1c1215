import { createHash } from 'node:crypto';

const LEGAL_NAME = /^[a-zA-Z_][\w-]{0,63}$/;
const LEGAL_ID = /^[\w-]{1,64}$/;

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A tool's name as every provider takes it. It depends on nothing else, so it is the same in each request. */
export function legalName(name: string): string {
  return LEGAL_NAME.test(name) ? name : `_${name.replace(/[^\w-]/g, '_').slice(0, 50)}_${digestOf(name).slice(0, 12)}`;
}

/** Takes a call's own id if every provider allows it and no earlier call has it, and otherwise one made from `seed`. */
export function claimId(taken: Set<string>, own: string | undefined, seed = ''): string {
  const usable = own !== undefined && LEGAL_ID.test(own) && !taken.has(own);
  const id = usable ? own : `call_${digestOf(`${seed}:${taken.size}:${own}`).slice(0, 24)}`;
  taken.add(id);
  return id;
}
