import { reaction, type Reaction } from '@harness/contracts';
import { row, type Aggregate, type Row } from '@harness/event-store';
import { runRows } from '@harness/read-models';
import { decideRun, type RunCommand } from './run.decider.js';
import { evolveRun, type Run, type RunEvent } from './run.state.js';

function react({ run, session, runner }: Run, event: RunEvent): Reaction[] {
  const attend = reaction('runner.attend', { run }, { runner });
  const follow = reaction('session.follow', { session });
  switch (event.type) {
    case 'run.requested':
    case 'run.turn_assigned':
    case 'run.message_offered':
    case 'run.cancel_requested':
    case 'run.resumed':
    case 'run.stop_requested':
      return [attend];
    case 'run.asked':
    case 'run.question_dropped':
      return [reaction('approval.follow_question', { session, run, approval: event.data.approval }), follow];
    case 'run.waited':
    case 'run.reclaimed':
    case 'run.message_taken':
    case 'run.turn_finished':
    case 'run.ended':
      return [follow];
    case 'run.lost':
      return [attend, follow];
    default:
      return [];
  }
}

function project(state: Run): Row {
  const { session, phase, runner = null, holder = null, requested_ms, turn } = state;
  const { epoch, progress, stop, error, abandoned } = state;
  const latest = turn && { id: turn.id, prompted: turn.prompted, outcome: turn.end?.outcome };
  const doc = { epoch, progress, stop, error, abandoned, turn: latest };
  return row(runRows, state.run, { session, phase, runner, holder, requested_ms, doc });
}

/** One life of one agent. The session service and the runner both write it; the others read it to check an epoch. */
export const runs: Aggregate<Run | undefined, RunCommand, RunEvent> = {
  name: 'run',
  shared: true,
  initial: undefined,
  decide: decideRun,
  evolve: evolveRun,
  react: (run, event) => (run ? react(run, event) : []),
  project: (run) => (run ? [project(run)] : []),
  place: (run) => run?.spec,
};
