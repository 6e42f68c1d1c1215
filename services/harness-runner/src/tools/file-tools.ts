import { posix } from 'node:path';
import { HarnessError, isCredentialPath } from '@harness/contracts';
import { KeyedMutex } from '@harness/platform';
import { z } from 'zod';
import { MAX_FILE_BYTES, type DraftView, type Packed } from './draft-view.js';
import { defineTool, type CallContext, type HostTool } from './host-tool.js';

const MAX_RESULT_CHARS = 40_000;
const MAX_MATCHES = 200;

const line = z
  .string()
  .min(1)
  .max(4096)
  .refine((text) => !text.includes('\0'), 'It cannot hold a NUL character.');
const path = line.describe('Absolute, or relative to the working directory.');
const content = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= MAX_FILE_BYTES, `It can have at most ${MAX_FILE_BYTES} bytes.`);

/** Parallel calls that change one file take turns, or one would undo the other. */
const changes = new KeyedMutex();

/** Git runs what its own folder names, so a change there would be a way to run commands. */
function changeable(real: string): string {
  if (!/(^|\/)\.git(\/|$)/i.test(real)) return real;
  throw new HarnessError('forbidden', `${real} belongs to git. Change only the project's own files.`);
}

/** Both the name and where it leads, so that the policy and the user see each. */
function pathsOf(draft: DraftView, named: string, real: string): string[] {
  return [...new Set([posix.resolve(draft.cwd, named), real])];
}

/** As many whole lines as a result holds, and one at least. `rest` says how to get the others. */
function fit(lines: string[], rest: (shown: number) => string): string {
  let chars = 0;
  const over = lines.findIndex(({ length }) => (chars += length + 1) > MAX_RESULT_CHARS);
  if (over < 0) return lines.join('\n');
  const shown = Math.max(over, 1);
  return `${lines.slice(0, shown).join('\n').slice(0, MAX_RESULT_CHARS)}\n[Cut here. ${rest(shown)}]`;
}

/** What a file held before and after a call. Null: it was not there. */
interface Change {
  real: string;
  before: string | null;
  after: string | null;
}

/** Undefined for a file whose content could not be written back. */
async function contentOf(draft: DraftView, real: string): Promise<string | null | undefined> {
  return (await draft.exists(real)) ? draft.read(real).catch(() => undefined) : null;
}

/** The inverse of a write or an edit. It leaves a file that has changed since, whose newer content would be lost. */
async function restore({ undo }: { undo: unknown }, { draft }: CallContext): Promise<void> {
  const { real, before, after } = undo as Partial<Change> & Pick<Change, 'real'>;
  if (before === undefined) throw new HarnessError('too_large', `${real} was too large to keep, or was not text.`);
  await changes.run(real, async () => {
    if ((await contentOf(draft, real)) !== after) throw new HarnessError('conflict', `${real} has changed since.`);
    await (before === null ? draft.remove(real) : draft.write(real, before, { replace: true }));
  });
}

const readFile = defineTool({
  name: 'read_file',
  path: 'files.read',
  parameters: ['path', 'first_line'],
  kind: 'read',
  effect: 'read_only',
  description: 'Reads a text file of the project. The user is asked first if it may hold credentials.',
  input: { path, first_line: z.number().int().min(1).max(MAX_FILE_BYTES).default(1) },
  output: z.string(),
  text: (text, { first_line }) => fit(text.split('\n'), (shown) => `Go on with first_line ${first_line + shown}.`),
  async plan({ path, first_line }, draft) {
    const real = await draft.locate(path);
    return {
      paths: pathsOf(draft, path, real),
      execute: async () =>
        (await draft.read(real))
          .split('\n')
          .slice(first_line - 1)
          .join('\n'),
    };
  },
});

const listFiles = defineTool({
  name: 'list_files',
  path: 'files.list',
  parameters: ['path'],
  kind: 'read',
  effect: 'read_only',
  description: 'Lists the files under a folder at every depth, without .git and node_modules.',
  input: { path: path.default('.') },
  output: z.array(z.string()),
  text: (names) => fit(names, () => 'List a folder further down.') || 'There are no files.',
  async plan({ path }, draft) {
    const real = await draft.locate(path);
    return {
      paths: pathsOf(draft, path, real),
      execute: async () => (await draft.list(real)).map((file) => posix.relative(draft.cwd, file)),
    };
  },
});

const searchFiles = defineTool({
  name: 'search_files',
  path: 'files.search',
  parameters: ['pattern', 'path'],
  kind: 'read',
  effect: 'read_only',
  description: 'Finds lines in a file or under a folder, as path:line:text. It skips files that may hold credentials.',
  input: { pattern: line.describe('A POSIX extended regular expression.'), path: path.default('.') },
  output: z.array(z.string()),
  text: (found) => fit(found, () => 'Narrow the search.') || 'No line matches.',
  async plan({ pattern, path }, draft) {
    const real = await draft.locate(path);
    return {
      paths: pathsOf(draft, path, real),
      async execute() {
        // A file that the call itself names has passed the policy.
        const files = (await draft.list(real)).filter((file) => file === real || !isCredentialPath(file));
        const names = files.map((file) => posix.relative(draft.cwd, file));
        const found = await draft.search(pattern, names, MAX_MATCHES + 1);
        if (found.length > MAX_MATCHES) found[MAX_MATCHES] = '[More lines match. Narrow the search.]';
        return found;
      },
    };
  },
});

const writeFile = defineTool({
  name: 'write_file',
  path: 'files.write',
  parameters: ['path', 'content'],
  kind: 'edit',
  effect: 'once',
  description: 'Creates a text file, with its folders, or replaces one. To change a part of a file, edit it.',
  input: { path, content },
  output: z.string(),
  inverse: restore,
  async plan({ path, content }, draft) {
    const real = changeable(await draft.locate(path));
    const seen = await contentOf(draft, real);
    const replace = seen !== null;
    const old_text = seen === undefined ? '[not shown: too large, or not text]' : seen;
    return {
      paths: pathsOf(draft, path, real),
      diffs: [{ path: real, old_text, new_text: content }],
      facts: { replaces_file: replace },
      async execute({ keep }) {
        await changes.run(real, async () => {
          keep({ real, before: replace ? await contentOf(draft, real) : null, after: content });
          await draft.write(real, content, { replace });
        });
        return `${replace ? 'Replaced' : 'Created'} ${path}.`;
      },
    };
  },
});

const editFile = defineTool({
  name: 'edit_file',
  path: 'files.edit',
  parameters: ['path', 'old_text', 'new_text'],
  kind: 'edit',
  effect: 'once',
  description: 'Changes one passage of a text file. old_text must occur in it exactly once.',
  input: { path, old_text: content.min(1), new_text: content },
  output: z.string(),
  inverse: restore,
  async plan({ path, old_text, new_text }, draft) {
    const real = changeable(await draft.locate(path));
    const before = await draft.read(real).catch(() => undefined);
    const edit = async (keep: (change: Change) => void): Promise<string> => {
      const parts = (await draft.read(real)).split(old_text);
      if (parts.length !== 2) {
        const cause = `old_text occurs ${parts.length - 1} times in ${path}.`;
        throw new HarnessError('invalid_input', `${cause} Read the file, and quote a passage that occurs once.`);
      }
      keep({ real, before: parts.join(old_text), after: parts.join(new_text) });
      await draft.write(real, parts.join(new_text), { replace: true });
      return `Edited ${path}.`;
    };
    return {
      paths: pathsOf(draft, path, real),
      diffs: [{ path: real, old_text, new_text }],
      facts: { replaces_file: before?.trim() === old_text.trim() },
      execute: ({ keep }) => changes.run(real, () => edit(keep)),
    };
  },
});

const deleteFile = defineTool({
  name: 'delete_file',
  path: 'files.remove',
  parameters: ['path'],
  kind: 'delete',
  effect: 'once',
  description: 'Deletes one file. Given a link, it deletes the link.',
  input: { path },
  output: z.string(),
  async inverse({ input, undo }, { draft }) {
    if (!undo) throw new HarnessError('too_large', `${input.path} was too large to keep.`);
    await draft.unpack(undo as Packed);
  },
  async plan({ path }, draft) {
    const real = changeable(posix.join(await draft.locate(posix.dirname(path)), posix.basename(path)));
    return {
      paths: pathsOf(draft, path, real),
      async execute({ keep }) {
        await changes.run(real, async () => {
          keep(await draft.pack(real).catch(() => undefined));
          await draft.remove(real);
        });
        return `Deleted ${path}.`;
      },
    };
  },
});

export const fileTools: HostTool[] = [readFile, listFiles, searchFiles, writeFile, editFile, deleteFile];
