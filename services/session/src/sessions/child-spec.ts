import { HarnessError, lanesUnder, type Delegation, type SessionSpec } from '@harness/contracts';
import { childProfile, findProfile } from '@harness/policy';
import { titleOf } from './session-spec.js';
import type { Session } from './session.state.js';

const MAX_DEPTH = 3;
const MAX_CHILDREN_AT_WORK = 16;
const MAX_CHILDREN_IN_TREE = 100;
/** The largest budget that can be named. A child that is given none is held by the accounts above it alone. */
const NO_LIMIT_USD = 1e6;

export interface Family {
  /** The parent's children that have a turn. */
  at_work: number;
  /** All that were ever started under the root. */
  in_tree: number;
}

export function requireRoom({ spec }: Session, { at_work, in_tree }: Family): void {
  if (spec.ancestors.length >= MAX_DEPTH) {
    throw new HarnessError('forbidden', `Sub-agents nest at most ${MAX_DEPTH} deep. Do this task yourself.`);
  }
  if (in_tree >= MAX_CHILDREN_IN_TREE) {
    const cause = `One session can start at most ${MAX_CHILDREN_IN_TREE} sub-agents, theirs included.`;
    throw new HarnessError('forbidden', `${cause} Give the task to one that you have, with send_agent.`);
  }
  if (at_work >= MAX_CHILDREN_AT_WORK) {
    throw new HarnessError('queue_full', `${at_work} of your sub-agents are at work. Wait for some of them first.`);
  }
}

/** The spec of the parent's next child, which has no authority that its parent lacks. */
export function childSpec(
  { id, spec, children }: Session,
  { task, profile, budget = {} }: Delegation,
  chosen: Pick<SessionSpec, 'agent' | 'model' | 'runner'>,
): SessionSpec {
  const { max_wall_seconds } = spec.budget;
  return {
    ...chosen,
    title: titleOf(task),
    profile: childProfile(findProfile(spec.profile), profile).name,
    budget: {
      ...budget,
      max_cost_usd: budget.max_cost_usd ?? NO_LIMIT_USD,
      max_wall_seconds: Math.min(budget.max_wall_seconds ?? max_wall_seconds, max_wall_seconds),
    },
    unattended: spec.unattended,
    ask: spec.ask,
    ancestors: [id, ...spec.ancestors],
    root: spec.root,
    lane: `${lanesUnder(spec.lane)}${chosen.agent}-${children.length + 1}`,
    controller: 'parent',
    started_by: spec.started_by,
  };
}
