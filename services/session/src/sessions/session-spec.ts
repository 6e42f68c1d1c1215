import { HarnessError, MAIN_LANE, oneLine, type CallerCommand, type SessionSpec } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { findProfile } from '@harness/policy';

const TITLE_CHARS = 80;

export function titleOf(task: string): string {
  return oneLine(task, TITLE_CHARS);
}

export function requireText(text: string, what: 'task' | 'message'): void {
  if (!/[^\s\p{Cf}\p{Cc}]/u.test(text)) {
    throw new HarnessError('empty_task', `The ${what} is empty. Say what the agent should do.`);
  }
}

/** Fills in the host's defaults for a session that a caller starts. Throws if it asks for more than it may have. */
export function specOf(
  id: string,
  { args, caller }: CallerCommand<'session.start'>,
  settings: Settings,
): Omit<SessionSpec, 'model'> {
  requireText(args.task, 'task');
  const configured = { max_cost_usd: settings.budget.session_usd, max_wall_seconds: settings.budget.session_seconds };
  const budget = { ...configured, ...args.budget };
  for (const limit of ['max_cost_usd', 'max_wall_seconds'] as const) {
    if (caller.role === 'client' && budget[limit] > configured[limit]) {
      const cause = `budget.${limit} is ${budget[limit]}, and a client may ask for at most ${configured[limit]}.`;
      throw new HarnessError('forbidden', `${cause} Lower it: at the limit the session asks the user for more.`);
    }
  }
  return {
    title: titleOf(args.task),
    folder: args.folder,
    agent: args.agent ?? settings.agent,
    profile: findProfile(args.profile ?? 'builder').name,
    budget,
    unattended: args.unattended ?? false,
    ask: args.ask,
    exec: args.exec,
    ancestors: [],
    root: id,
    lane: MAIN_LANE,
    controller: 'user',
    started_by: caller.name,
  };
}
