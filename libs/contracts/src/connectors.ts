import { z } from 'zod';

export const MAX_OPENAPI_BYTES = 20 * 2 ** 20;
const MAX_SETTINGS = 50;

const word = z
  .string()
  .max(8192)
  .regex(/^[^\0]*$/, 'cannot hold a NUL character');
const url = z
  .string()
  .max(4096)
  .refine((text) => URL.canParse(text) && /^https?:\/\//i.test(text), 'must be an http or https address')
  .refine((text) => !/^\w+:\/\/[^/?#]*@/.test(text), 'cannot hold a password; give an Authorization header');

/** A bad name is not quoted, since it is likely to be a credential in the wrong place. */
function settings(name: RegExp, value: RegExp, rule: string): z.ZodDefault<z.ZodRecord<z.ZodString, z.ZodString>> {
  const valid = (all: Record<string, string>): boolean =>
    Object.entries(all).every(([key, text]) => name.test(key) && value.test(text));
  return z
    .record(z.string(), z.string())
    .refine(valid, rule)
    .refine((all) => Object.keys(all).length <= MAX_SETTINGS, `must be at most ${MAX_SETTINGS}`)
    .default({});
}

const headers = settings(
  /^[\w-]{1,100}$/,
  /^[ -~]{1,8192}$/,
  'each needs a plain name, and one line of ASCII as its value',
);
const env = settings(/^[A-Za-z_]\w{0,99}$/, /^[^\0]{0,8192}$/, 'each needs a plain name, and at most 8,192 characters');

/** Where a connector's methods come from. It holds credentials, so it travels only where nothing is stored. */
export const connectorSource = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('stdio'),
    command: word.regex(/^[^-]/, 'must name a program'),
    args: z.array(word).max(MAX_SETTINGS).default([]),
    env,
    cwd: word.startsWith('/', 'must be an absolute path').default('/'),
  }),
  z.strictObject({ kind: z.literal('http'), url, headers }),
  z
    .strictObject({
      kind: z.literal('openapi'),
      /** JSON or YAML. */
      document: z.string().max(MAX_OPENAPI_BYTES).optional(),
      document_url: url.optional(),
      /** Default: the document's first server. */
      base_url: url.optional(),
      headers,
    })
    .refine(
      (each) => (each.document === undefined) !== (each.document_url === undefined),
      'give document or document_url',
    ),
]);
export type ConnectorSource = z.output<typeof connectorSource>;

export const connectorSummary = z.object({
  name: z.string(),
  kind: z.enum(['stdio', 'http', 'openapi']),
  /** A program's name, or an origin. */
  address: z.string(),
  methods: z.number(),
  read_only_methods: z.number(),
  /** The names of its headers or variables, and never their values. */
  settings: z.array(z.string()),
  /** Why some operations are no methods. */
  left_out: z.array(z.string()),
});
export type ConnectorSummary = z.infer<typeof connectorSummary>;
