import { provider } from '@harness/contracts';
import { z } from 'zod';
import { readJson } from '../read-json.js';

/** Only text, so that an agent cannot use a seal to slip a block past the allowlists. */
const seal = z.object({
  origin: provider,
  /** The provider's word for this kind of thought. */
  kind: z.string(),
  text: z.string(),
  signature: z.string(),
  id: z.string().optional(),
});

/** All that it takes to give a thought back, unchanged, to the provider that had it. */
export type Seal = z.output<typeof seal>;

const seals = z.array(seal);
/** Nine bytes, so that the whole is still base64. */
const TAG = btoa('harness1:');

/** The agent keeps this in its own format's opaque field and sends it back, so the proxy needs no state. */
export function packSeals(list: Seal[]): string {
  return TAG + Buffer.from(JSON.stringify(list)).toString('base64');
}

/** A signature that the proxy did not pack is of no use to another provider, and gives nothing. */
export function unpackThoughts(packed: string | null | undefined): { type: 'thought'; seal: Seal }[] {
  if (!packed?.startsWith(TAG)) return [];
  const list = readJson(seals, Buffer.from(packed.slice(TAG.length), 'base64').toString()) ?? [];
  return list.map((each) => ({ type: 'thought', seal: each }));
}
