import ignore, { type Ignore } from 'ignore';

/** Ignored in any folder, unless its own rules say otherwise or git tracks them. */
export const DEFAULT_IGNORES = 'node_modules\n.venv/\n__pycache__/\n.DS_Store\n';

/** The text of an ignore file, and the absolute path of the directory that it governs. */
export interface IgnoreFile {
  directory: string;
  text: string;
}

/** Git's ignore rules over absolute paths. A later file outranks an earlier one. */
export class IgnoreRules {
  private readonly matcher: Ignore = ignore({ ignorecase: process.platform === 'darwin', allowRelativePaths: true });

  constructor(files: IgnoreFile[], outer?: IgnoreRules) {
    if (outer) this.matcher.add(outer.matcher);
    for (const file of files) this.matcher.add(anchored(file));
  }

  ignores(path: string, isDirectory: boolean): boolean {
    return this.matcher.ignores(path.slice(1) + (isDirectory ? '/' : ''));
  }
}

/** Rewrites patterns to start at `/`, so that one matcher can weigh the files of every level against each other. */
function anchored({ directory, text }: IgnoreFile): string[] {
  const prefix = directory.replace(/[\\*?[\]]/g, '\\$&');
  return text
    .replace(/^\ufeff/, '')
    .split(/\r?\n/)
    .filter((line) => !/^(#|!?\/?\s*$)/.test(line))
    .map((line) => {
      const negation = line.startsWith('!') ? '!' : '';
      const pattern = line.slice(negation.length);
      const anyDepth = pattern.trimEnd().slice(0, -1).includes('/') ? '' : '**/';
      return `${negation}${prefix}/${anyDepth}${pattern.replace(/^\//, '')}`;
    });
}
