/** MCP clients cut off or refuse much larger results. */
export const PAGE_BYTES = 28_000;

/** What a value weighs in an MCP result, which carries it twice: as structured content, and as text. */
export function weightOf(value: unknown): number {
  const json = JSON.stringify(value);
  return Buffer.byteLength(json) + Buffer.byteLength(JSON.stringify(json));
}

/** The longest start of `members` within the weight. */
export function within<Member>(members: Member[], weight: number): Member[] {
  let left = weight;
  const over = members.findIndex((member) => (left -= weightOf(member)) < 0);
  return over === -1 ? members : members.slice(0, over);
}

/** How many of these bytes make a page of text: whole characters, and whole lines where that costs little. */
export function pageLength(bytes: Buffer, more: boolean, weight: number): number {
  let end = more ? bytes.length - 1 : bytes.length;
  while (weightOf(bytes.toString('utf8', 0, end)) > weight) end = Math.floor(end * 0.9);
  if (end === bytes.length) return end;
  const line = bytes.lastIndexOf(0x0a, end - 1) + 1;
  if (line > end / 2) return line;
  for (let back = 0; back < 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80; back++) end--;
  return end;
}
