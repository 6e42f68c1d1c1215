import { readFile } from 'node:fs/promises';
import { writePrivateFile } from '@harness/platform';
import { type BytePath, bytesOf } from './byte-path.js';
import { unlessAbsent } from './file-errors.js';
import { pace } from './pace.js';

const ROWS_PER_STEP = 2000;

/** Reads a file of paths, each with a short ASCII value. Unlike JSON, it can be parsed a slice at a time. */
export async function readPathTable(file: string): Promise<Map<BytePath, string>> {
  const text = (await unlessAbsent(readFile(file, 'latin1'))) ?? '';
  const table = new Map<BytePath, string>();
  for (let start = 0; start < text.length;) {
    const tab = text.indexOf('\t', start);
    const end = text.indexOf('\0', tab);
    if (tab < 0 || end < 0) throw new Error(`${file} is cut short.`);
    table.set(text.slice(tab + 1, end), text.slice(start, tab));
    start = end + 1;
    if (table.size % ROWS_PER_STEP === 0) await pace();
  }
  return table;
}

export async function writePathTable(file: string, table: Map<BytePath, string>): Promise<void> {
  const chunks: Buffer[] = [];
  let rows: string[] = [];
  for (const [path, value] of table) {
    if (rows.push(`${value}\t${path}\0`) < ROWS_PER_STEP) continue;
    chunks.push(bytesOf(rows.join('')));
    rows = [];
    await pace();
  }
  await writePrivateFile(file, Buffer.concat([...chunks, bytesOf(rows.join(''))]));
}
