import type { z } from 'zod';

/** Undefined unless the text is JSON of that shape: a reply may be cut short, or come from a gateway in between. */
export function readJson<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
