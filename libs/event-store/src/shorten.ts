/** The most bytes of JSON that an event's row holds. The whole of a larger one is a blob. */
export const INLINE_BYTES = 8000;

function clip(value: unknown, size: number): unknown {
  if (typeof value === 'string') return value.length > size ? `${value.slice(0, size).toWellFormed()}…[cut]` : value;
  if (typeof value !== 'object' || value === null) return value;
  const members = Math.max(8, size / 32);
  if (Array.isArray(value)) return value.slice(0, members).map((member) => clip(member, size));
  const entries = Object.entries(value).slice(0, members);
  return Object.fromEntries(entries.map(([key, member]) => [key, clip(member, size)]));
}

/** The JSON of `data` with its shape kept, and its strings and lists cut until it fits a row. */
export function shorten(data: object): string {
  for (let size = 4096; size >= 64; size /= 2) {
    const json = JSON.stringify(clip(data, size));
    if (Buffer.byteLength(json) <= INLINE_BYTES) return json;
  }
  return '{}';
}
