import { z } from 'zod';

// Fields, blocks, sources and tools are all allowlists. The APIs keep gaining ways to reach the web, run code, recall
// stored input and bill more, and each stays shut until a format names it. The provider checks what is harmless.

export const ONLY_INLINE =
  'only inline data is allowed, since the provider may not fetch URLs or stored files for an agent';

export const MAX_OUTPUT_TOKENS = 10_000_000;

/** A field that would change the price or the payer, or have the provider keep data. The request works without it. */
export const dropped = z
  .unknown()
  .transform(() => undefined)
  .optional();

/** Checked, and not copied, so that it reaches the provider as it was written. */
export const jsonObject = z.custom<Record<string, unknown>>(
  (value) => typeof value === 'object' && value !== null,
  'expected an object',
);

/** An object that is refused, by the field's name, if it has any other field. */
export function only<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? `the host does not allow ${issue.keys.join(', ')}` : null),
  });
}

/** Words a union's refusal of a `type` that it does not list. */
export const onlyKnown = {
  error: ({ input }: { input: unknown }): string =>
    `the host does not allow this kind of block here (${String((input as { type?: unknown } | null)?.type)})`,
};

function describe({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${path.join('.')}: ${message}` : message;
}

/** A plain union would hide which block is at fault. */
export function textOr<T extends z.ZodType>(block: T): z.ZodType<string | z.output<T>[]> {
  return z.union([z.string(), z.array(block)], {
    error: ({ errors }) => {
      const [issue] = errors?.[1] ?? [];
      return issue?.path.length ? describe(issue) : 'expected text or a list of blocks';
    },
  });
}

/** Listing every fault of a large malformed body would take gigabytes. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Throws an error that names the first fault. */
export function check<T>(schema: z.ZodType<T>, json: unknown): T {
  const { data, error } = schema.safeParse(json, FIRST_FAULT);
  if (error) throw new Error(describe(error.issues[0]!));
  return data;
}
