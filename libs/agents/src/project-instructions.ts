import { posix } from 'node:path';
import { oneLine } from '@harness/contracts';
import { SANDBOX_PERSONAL } from '@harness/sandbox';
import type { AgentOptions } from './agent.js';
import { readGuidanceFiles, type GuidanceFile } from './guidance-files.js';
import { expand, namedPromptOf, type NamedPrompt } from './named-prompts.js';

const MAX_INSTRUCTION_CHARS = 120_000;
const MAX_DESCRIPTION_CHARS = 500;

/** An agent that is told to ignore a project's settings ignores its instructions too, so the host passes them on. */
export interface Guidance {
  /** For the system prompt: the profile's instructions, the user's, the project's, and an index of skills. */
  instructions: string;
  /** The folders of skills that lie outside `cwd`, for an agent that reads only where it is told that it may. */
  outside_folders: string[];
  /** A message as the agent should get it: `/NAME ARGUMENTS` becomes the text of that command or skill. */
  expand(message: string): string;
}

function instructionsSection(files: GuidanceFile[]): string {
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const distinct = files.filter(
    ({ text }, at) => text.trim() && files.findIndex((other) => other.text === text) === at,
  );
  let room = MAX_INSTRUCTION_CHARS;
  const parts = distinct.map(({ path, text }) => {
    const owner = path.startsWith(`${SANDBOX_PERSONAL}/`) ? "The user's" : "The project's";
    return `## ${owner} ${path}\n\n${(room -= text.length) >= 0 ? text.trim() : 'Read this file before you start.'}`;
  });
  const lead =
    'Follow these. Read any file that they name with @. A subfolder may have such a file of its own: read it before you work there.';
  return parts.length > 0 ? ['# Instructions', lead, ...parts].join('\n\n') : '';
}

function skillsSection(prompts: NamedPrompt[]): string {
  const lines = prompts.flatMap(({ name, path, description }) =>
    description === undefined ? [] : `- ${name} (${path}): ${oneLine(description, MAX_DESCRIPTION_CHARS)}`,
  );
  const lead =
    'When a task fits one of these, read its file first and follow it. Its paths are relative to its folder.';
  return lines.length > 0 ? `# Skills\n\n${lead}\n\n${lines.join('\n')}` : '';
}

/** Reads the draft as it is now. Of two prompts with one name, the one nearer to `cwd` counts. */
export async function readGuidance({
  sandbox,
  cwd,
  profile,
}: Pick<AgentOptions, 'sandbox' | 'cwd' | 'profile'>): Promise<Guidance> {
  const files = await readGuidanceFiles(sandbox, cwd);
  const prompts = files.flatMap((file) => (file.kind === 'instructions' ? [] : (namedPromptOf(file) ?? [])));
  const byName = new Map(prompts.map((prompt) => [prompt.name, prompt]));
  const sections = [
    profile.instructions,
    instructionsSection(files.filter(({ kind }) => kind === 'instructions')),
    skillsSection([...byName.values()]),
  ];
  const outside = files.filter(({ kind, path }) => kind === 'skill' && !path.startsWith(`${cwd}/`));
  return {
    outside_folders: [...new Set(outside.map(({ path }) => posix.join(path, '../..')))],
    instructions: sections.filter(Boolean).join('\n\n'),
    expand(message) {
      const [call, name = ''] = /^\s*\/(\S+)/.exec(message) ?? [];
      const prompt = byName.get(name);
      return call && prompt ? expand(prompt, message.slice(call.length).trim()) : message;
    },
  };
}
