/** Keeps the start and the end of a text that is too long. A provider refuses half a surrogate pair, so none is left. */
export function clip(text: string, max_chars: number): string {
  const half = Math.floor(max_chars / 2);
  const kept =
    text.length <= max_chars
      ? text
      : `${text.slice(0, half)}\n[${text.length - 2 * half} characters are left out here.]\n${text.slice(-half)}`;
  return kept.replace(/\p{Cs}/gu, '\ufffd');
}
