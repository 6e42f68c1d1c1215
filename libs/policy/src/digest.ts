import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** In the output of `JSON.stringify`: an escaped backslash, which is skipped, or a NUL or a lone surrogate. */
const ESCAPE = /\\(?:\\|u(0000|d[89a-f]..))/g;

/**
 * The SHA-256, in hex, of a value's canonical JSON (RFC 8785). That form has no lone surrogates, so each is first
 * spelled as a NUL and its four hex digits. NUL is spelled the same way, which keeps different strings different.
 */
export function digestOf(value: unknown): string {
  const json = JSON.stringify(value ?? null).replace(ESCAPE, (escape, hex?: string) =>
    hex ? `\\u0000${hex}` : escape,
  );
  return createHash('sha256')
    .update(canonicalize(JSON.parse(json))!)
    .digest('hex');
}
