import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import type { GuidanceFile } from './guidance-files.js';

const FRONT_MATTER = /^---\r?\n([^]*?)\r?\n---(?:\r?\n|$)/;
const ARGUMENT = /\$ARGUMENTS|\{\{args\}\}|\$([1-9])(?!\d)/g;

const header = z.object({ description: z.string().optional(), 'disable-model-invocation': z.boolean().optional() });

/** A skill or a command: text that `/NAME` stands for. */
export interface NamedPrompt {
  kind: GuidanceFile['kind'];
  name: string;
  path: string;
  body: string;
  /** Absent when only the user may call on it. */
  description?: string;
}

function descriptionIn(frontMatter: string): string | undefined {
  try {
    const fields = header.parse(parseYaml(frontMatter, { logLevel: 'error' }) ?? {});
    return fields['disable-model-invocation'] ? undefined : (fields.description ?? '');
  } catch {
    // The agents themselves take front matter that is not valid YAML, such as a bare colon in a description.
    return frontMatter;
  }
}

function promptIn(toml: string): string | undefined {
  try {
    return z.object({ prompt: z.string() }).parse(parseToml(toml)).prompt;
  } catch {
    return undefined;
  }
}

/** A skill goes by its folder's name, and a command by its path, as in `git:commit`. */
export function namedPromptOf({ kind, path, text }: GuidanceFile): NamedPrompt | undefined {
  const [frontMatter = '', fields = ''] = FRONT_MATTER.exec(text) ?? [];
  const body = path.endsWith('.toml') ? promptIn(text) : text.slice(frontMatter.length);
  if (body === undefined) return undefined;
  if (kind === 'skill')
    return { kind, name: posix.basename(posix.dirname(path)), path, body, description: descriptionIn(fields) };
  const name = path.replace(/^.*\/\.\w+\/(commands|prompts)\/|\.\w+$/g, '').replaceAll('/', ':');
  return { kind, name, path, body };
}

/** Only text is put in. What a template asks to have run or read is left to the agent, whose calls are judged. */
export function expand({ kind, name, path, body }: NamedPrompt, args: string): string {
  const words = Array.from(args.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word);
  const filled = body.replace(ARGUMENT, (whole, nth?: string) => (nth ? (words[Number(nth) - 1] ?? whole) : args));
  const placed = /\$ARGUMENTS|\{\{args\}\}/.test(body);
  const origin = `The user called the ${kind} /${name}, from ${path}:`;
  return [origin, filled.trim(), ...(args && !placed ? [`Arguments: ${args}`] : [])].join('\n\n');
}
