import { isUtf8 } from 'node:buffer';

/** A path with one character for each byte, so that a name which is not UTF-8 stays exact. */
export type BytePath = string;

export function bytePath(text: string): BytePath {
  return Buffer.from(text).toString('latin1');
}

export function bytesOf(path: BytePath): Buffer {
  return Buffer.from(path, 'latin1');
}

/** The path for people to read. In a name that is not UTF-8, bytes past ASCII are spelled `\xE9`. */
export function shown(path: BytePath): string {
  if (!/[\x80-\xff]/.test(path)) return path;
  const bytes = bytesOf(path);
  if (isUtf8(bytes)) return bytes.toString();
  return path.replace(/[\x80-\xff]/g, (char) => `\\x${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** The directory of a relative path. The top is ''. */
export function parentOf(path: BytePath): BytePath {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function childOf(directory: BytePath, name: BytePath): BytePath {
  return directory ? `${directory}/${name}` : name;
}

/** `a/b/c` gives `a`, `a/b`. */
export function ancestorsOf(path: BytePath): BytePath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Whether the path is the directory or lies under it. Both are normalised, and both absolute or both relative. */
export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory === '/' ? '/' : `${directory}/`);
}

/** Whether some file system would take this name for `.git`. */
export function isGitName(name: BytePath): boolean {
  return /^(\.git|git~1)[. ]*([:\\]|$)/i.test(shown(name).replace(/\p{Cf}/gu, ''));
}
