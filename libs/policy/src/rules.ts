import { posix } from 'node:path';
import {
  isCredentialPath,
  oneLine,
  visible,
  type AskPolicy,
  type Profile,
  type ToolKind,
  type ToolOperation,
} from '@harness/contracts';
import { pathsIn } from './command-paths.js';

/** All that is needed to judge a run's tool calls, as plain data. */
export interface Rules {
  ask: AskPolicy;
  unattended: boolean;
  tools: ToolKind[];
  host_files: boolean;
}

/** The reason for `ask` is written for the user, and the reason for `refuse` for the agent. */
export type Verdict = { verdict: 'allow' } | { verdict: 'ask' | 'refuse'; reason: string };

/** What only the draft's owner can tell about a call. */
export interface Facts {
  deletes_users_file: boolean;
  /** Where the call's paths lead, links followed. */
  real_paths?: string[];
  leaves_draft?: boolean;
  /** The host runs the call itself. */
  host_tool?: boolean;
  /** Nothing would be left of a file's content. */
  replaces_file?: boolean;
}

const ACTIVITY: Record<ToolKind, string> = {
  read: 'reading files',
  edit: 'editing files',
  delete: 'deleting files',
  command: 'running commands',
  connector: 'calling connectors',
  program: 'running programs',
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
  return {
    ask: caller === 'programs' ? caller : host,
    unattended,
    tools: [...profile.tools],
    host_files: profile.host_files ?? false,
  };
}

function credentialPathOf(
  { cwd, paths, diffs = [], command = '' }: ToolOperation,
  { real_paths = [] }: Facts,
): string | undefined {
  return [...paths, ...real_paths, ...diffs.map(({ path }) => path), ...pathsIn(command)].find((path) =>
    isCredentialPath(posix.isAbsolute(path) ? posix.normalize(path) : posix.join(cwd, path)),
  );
}

function reasonToAsk({ ask, host_files }: Rules, operation: ToolOperation, facts: Facts): string | undefined {
  if (operation.kind === 'connector') {
    if (facts.host_tool && operation.connector?.read_only) return undefined;
    return 'This call may change something outside the sandbox.';
  }
  // Each call that a program makes is judged by itself.
  const path = operation.kind === 'program' ? undefined : credentialPathOf(operation, facts);
  if (path !== undefined) return `${oneLine(visible(path), 200)} may hold credentials.`;
  if (facts.deletes_users_file) return 'This deletes a file that the agent did not create.';
  if (host_files && operation.kind === 'delete') return 'This deletes a file.';
  if (host_files && facts.replaces_file) return 'This replaces all that a file holds.';
  if (operation.kind === 'other') return 'The host cannot tell what this tool does.';
  if (ask === 'programs' && operation.kind !== 'read')
    return `The "programs" policy asks before ${ACTIVITY[operation.kind]}.`;
  return undefined;
}

function isPlainRead(operation: ToolOperation, facts: Facts): boolean {
  return operation.kind === 'read' && !facts.leaves_draft && credentialPathOf(operation, facts) === undefined;
}

export function judge(rules: Rules, operation: ToolOperation, facts: Facts): Verdict {
  if (!rules.tools.includes(operation.kind) && !(operation.kind === 'program' && facts.host_tool)) {
    const allowed = rules.tools.map((kind) => ACTIVITY[kind]).join(', ') || 'no tools';
    return {
      verdict: 'refuse',
      reason: `Your profile does not allow ${ACTIVITY[operation.kind]}. It allows: ${allowed}. Work within that, and say in your answer what is left to do.`,
    };
  }
  if (rules.host_files && !facts.host_tool && !isPlainRead(operation, facts)) {
    return {
      verdict: 'refuse',
      reason: `${operation.tool} can only read files of the project that hold no credentials. Use the host's file tools, such as read_file.`,
    };
  }
  const reason = reasonToAsk(rules, operation, facts);
  if (reason === undefined) return { verdict: 'allow' };
  if (!rules.unattended) return { verdict: 'ask', reason };
  return {
    verdict: 'refuse',
    reason: `${reason} That needs the user's approval, and this run is unattended. Do not try it another way: go on without it, and say in your answer what you left out.`,
  };
}
