import { posix } from 'node:path';
import { HarnessError, isCredentialPath } from '@harness/contracts';
import { KeyedMutex } from '@harness/platform';
import { z } from 'zod';
import { MAX_FILE_BYTES, type DraftView } from './draft-view.js';
import { defineTool, type HostTool } from './host-tool.js';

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

const readFile = defineTool({
  name: 'read_file',
  kind: 'read',
  description: 'Reads a text file of the project. The user is asked first if it may hold credentials.',
  input: { path, first_line: z.number().int().min(1).max(MAX_FILE_BYTES).default(1) },
  async plan({ path, first_line }, draft) {
    const real = await draft.locate(path);
    return {
      paths: pathsOf(draft, path, real),
      async execute() {
        const lines = (await draft.read(real)).split('\n').slice(first_line - 1);
        return fit(lines, (shown) => `Go on with first_line ${first_line + shown}.`);
      },
    };
  },
});

const listFiles = defineTool({
  name: 'list_files',
  kind: 'read',
  description: 'Lists the files under a folder at every depth, without .git and node_modules.',
  input: { path: path.default('.') },
  async plan({ path }, draft) {
    const real = await draft.locate(path);
    return {
      paths: pathsOf(draft, path, real),
      async execute() {
        const names = (await draft.list(real)).map((file) => posix.relative(draft.cwd, file));
        return fit(names, () => 'List a folder further down.') || 'There are no files.';
      },
    };
  },
});

const searchFiles = defineTool({
  name: 'search_files',
  kind: 'read',
  description: 'Finds lines in a file or under a folder, as path:line:text. It skips files that may hold credentials.',
  input: { pattern: line.describe('A POSIX extended regular expression.'), path: path.default('.') },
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
        return fit(found, () => 'Narrow the search.') || 'No line matches.';
      },
    };
  },
});

const writeFile = defineTool({
  name: 'write_file',
  kind: 'edit',
  description: 'Creates a text file, with its folders, or replaces one. To change a part of a file, use edit_file.',
  input: { path, content },
  async plan({ path, content }, draft) {
    const real = changeable(await draft.locate(path));
    const replace = await draft.exists(real);
    const old_text = replace ? await draft.read(real).catch(() => '[not shown: too large, or not text]') : null;
    return {
      paths: pathsOf(draft, path, real),
      diffs: [{ path: real, old_text, new_text: content }],
      replaces_file: replace,
      async execute() {
        await changes.run(real, () => draft.write(real, content, { replace }));
        return `${replace ? 'Replaced' : 'Created'} ${path}.`;
      },
    };
  },
});

const editFile = defineTool({
  name: 'edit_file',
  kind: 'edit',
  description: 'Changes one passage of a text file. old_text must occur in it exactly once.',
  input: { path, old_text: content.min(1), new_text: content },
  async plan({ path, old_text, new_text }, draft) {
    const real = changeable(await draft.locate(path));
    const before = await draft.read(real).catch(() => undefined);
    const edit = async (): Promise<string> => {
      const parts = (await draft.read(real)).split(old_text);
      if (parts.length !== 2) {
        const cause = `old_text occurs ${parts.length - 1} times in ${path}.`;
        throw new HarnessError('invalid_input', `${cause} Read the file, and quote a passage that occurs once.`);
      }
      await draft.write(real, parts.join(new_text), { replace: true });
      return `Edited ${path}.`;
    };
    return {
      paths: pathsOf(draft, path, real),
      diffs: [{ path: real, old_text, new_text }],
      replaces_file: before?.trim() === old_text.trim(),
      execute: () => changes.run(real, edit),
    };
  },
});

const deleteFile = defineTool({
  name: 'delete_file',
  kind: 'delete',
  description: 'Deletes one file. Given a link, it deletes the link.',
  input: { path },
  async plan({ path }, draft) {
    const real = changeable(posix.join(await draft.locate(posix.dirname(path)), posix.basename(path)));
    return {
      paths: pathsOf(draft, path, real),
      async execute() {
        await changes.run(real, () => draft.remove(real));
        return `Deleted ${path}.`;
      },
    };
  },
});

export const fileTools: HostTool[] = [readFile, listFiles, searchFiles, writeFile, editFile, deleteFile];
