import { posix } from 'node:path';
import { oneLine, visible, type AskPolicy, type Profile, type ToolKind, type ToolOperation } from '@harness/contracts';
import { pathsIn } from './command-paths.js';
import { isCredentialPath } from './credential-paths.js';

/** All that is needed to judge a run's tool calls, as plain data. */
export interface Rules {
  ask: AskPolicy;
  unattended: boolean;
  tools: ToolKind[];
}

/** The reason for `ask` is written for the user, and the reason for `refuse` for the agent. */
export type Verdict = { verdict: 'allow' } | { verdict: 'ask' | 'refuse'; reason: string };

/** What only the draft's owner can tell about a call. */
export interface Facts {
  deletes_users_file: boolean;
}

const ACTIVITY: Record<ToolKind, string> = {
  read: 'reading files',
  edit: 'editing files',
  delete: 'deleting files',
  command: 'running commands',
  other: 'using other tools',
};

/** The caller's policy counts only where it is tighter than the host's. */
export function rulesFor(options: {
  host: AskPolicy;
  caller?: AskPolicy;
  unattended: boolean;
  profile: Profile;
}): Rules {
  const { host, caller, unattended, profile } = options;
  return { ask: caller === 'programs' ? caller : host, unattended, tools: [...profile.tools] };
}

function credentialPathOf({ cwd, paths, diffs = [], command = '' }: ToolOperation): string | undefined {
  return [...paths, ...diffs.map(({ path }) => path), ...pathsIn(command)].find((path) =>
    isCredentialPath(posix.isAbsolute(path) ? posix.normalize(path) : posix.join(cwd, path)),
  );
}

function reasonToAsk(ask: AskPolicy, operation: ToolOperation, facts: Facts): string | undefined {
  const path = credentialPathOf(operation);
  if (path !== undefined) return `${oneLine(visible(path), 200)} may hold credentials.`;
  if (facts.deletes_users_file) return 'This deletes a file that the agent did not create.';
  if (operation.kind === 'other') return 'The host cannot tell what this tool does.';
  if (ask === 'programs' && operation.kind !== 'read')
    return `The "programs" policy asks before ${ACTIVITY[operation.kind]}.`;
  return undefined;
}

export function judge(rules: Rules, operation: ToolOperation, facts: Facts): Verdict {
  if (!rules.tools.includes(operation.kind)) {
    const allowed = rules.tools.map((kind) => ACTIVITY[kind]).join(', ') || 'no tools';
    return {
      verdict: 'refuse',
      reason: `Your profile does not allow ${ACTIVITY[operation.kind]}. It allows: ${allowed}. Work within that, and say in your answer what is left to do.`,
    };
  }
  const reason = reasonToAsk(rules.ask, operation, facts);
  if (reason === undefined) return { verdict: 'allow' };
  if (!rules.unattended) return { verdict: 'ask', reason };
  return {
    verdict: 'refuse',
    reason: `${reason} That needs the user's approval, and this run is unattended. Do not try it another way: go on without it, and say in your answer what you left out.`,
  };
}
