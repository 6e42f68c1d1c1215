import { visibleLine } from '@harness/client';

// An `import` would also load all that the module otherwise loads on demand.
const { styleText } = process.getBuiltinModule('node:util');

export type Style = Parameters<typeof styleText>[0];

const SHORT_ID_CHARS = 8;

/** Styles text if the output is a terminal that wants colour. */
export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** Every command takes a unique prefix for an id. */
export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_CHARS);
}

export function indent(text: string, margin: string): string {
  return margin + text.replaceAll('\n', `\n${margin}`);
}

/** Lines up columns under their headings. Cells may hold any text. */
export function table(headings: string[], rows: string[][]): string {
  const cells = rows.map((row) => row.map(visibleLine));
  const widths = headings.map((heading, at) =>
    cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), heading.length),
  );
  const line = (row: string[]): string =>
    row.map((cell, at) => (at < row.length - 1 ? cell.padEnd(widths[at] ?? 0) : cell)).join('  ');
  return [paint('dim', line(headings)), ...cells.map(line)].join('\n');
}
