import { isDeepStrictEqual } from 'node:util';
import type { Catalogue, Engine, ProgramFailure, ProgramOutcome } from '@harness/code-mode';
import type { ToolCallItem } from '@harness/contracts';
import { newId, type Settings } from '@harness/platform';
import { judge, summarize, type Rules } from '@harness/policy';
import type { LibraryService } from '../library/library.service.js';
import type { Turn } from '../runs/turn.js';
import type { HostTool } from '../tools/host-tool.js';
import type { Program, Report } from './conversation.aggregate.js';
import { programId, type Memory } from './memory.js';
import { ProgramCalls } from './program-calls.js';
import { execReport, modelReport } from './program-report.js';

export const EXECUTE = 'execute';
/** No model reads the result of `harness exec`. */
const EXEC_LIMITS = { result_chars: 1_000_000, log_chars: 200_000 };

function notRun(code: ProgramFailure['code'], message: string): ProgramOutcome {
  return { status: 'failed', error: { code, message }, logs: [], unfinished: [] };
}

/** Whether the policy asks about every call of this tool. It may ask about others for what they touch. */
function alwaysAsks({ name, kind, asks }: HostTool, rules: Rules): boolean {
  if (kind === 'connector') return asks === 'always';
  const operation = { kind, tool: name, cwd: '/', paths: [], input: {} };
  return (
    judge({ ...rules, unattended: false }, operation, { host_tool: true, deletes_users_file: false }).verdict === 'ask'
  );
}

/** Runs a session's programs, one at a time, each from wherever its journal stands. */
export class Programs {
  readonly catalogue: Catalogue;
  private readonly tools: Map<string, HostTool>;
  /** Made once, because a run's rules do not change and the search index lives as long as the array. */
  private judged?: Catalogue;

  constructor(
    private readonly engine: Engine,
    private readonly memory: Memory,
    private readonly settings: Settings,
    private readonly library: LibraryService,
    tools: HostTool[],
  ) {
    this.tools = new Map(tools.map((tool) => [tool.path, tool]));
    this.catalogue = tools.map(
      ({ path, description, input_schema, output_schema, parameters, effect, instructions }) => {
        return { path, description, input_schema, output_schema, parameters, effect, instructions };
      },
    );
  }

  /** Runs at most once for each `origin`: a repeat goes on with the program, or gives its report. */
  async run(origin: string, code: string, turn: Turn, signal: AbortSignal): Promise<Report> {
    const { program: latest } = this.memory.conversation;
    const known = latest?.origin === origin ? latest : undefined;
    if (known?.report) return known.report;
    const number = (latest?.number ?? 0) + 1;
    const program = known ?? { number, origin, code, seed: newId(), started_at_ms: Date.now() };
    const item = this.itemOf(program, turn);
    if (!known) {
      const started = { type: 'item.started', data: { turn: turn.id, item } } as const;
      await this.memory.remember([{ type: 'program.started', data: program }], [started]);
    }
    const calls = await this.callsOf(program, turn, known !== undefined);
    const outcome = await this.drive(program, item, calls, turn, signal).catch(async (error: unknown) => {
      await calls.close().catch(() => {});
      throw error;
    });
    return this.end(program, outcome, calls, turn);
  }

  /** Ends the program that an earlier turn left under way, if there is one. */
  async abandon(turn: Turn): Promise<void> {
    const { program } = this.memory.conversation;
    if (!program || program.report) return;
    const outcome = notRun('cancelled', 'The program was stopped with its turn.');
    await this.end(program, outcome, await this.callsOf(program, turn, true), turn);
  }

  private async drive(
    program: Program,
    { id, operation }: ToolCallItem,
    calls: ProgramCalls,
    turn: Turn,
    signal: AbortSignal,
  ): Promise<ProgramOutcome> {
    const verdict = await turn
      .decide({ item: id, operation }, { host_tool: true }, signal, {})
      .catch((error: unknown) => {
        if (signal.aborted) return { allowed: false, reason: 'The program was cancelled.' } as const;
        throw error;
      });
    if (!verdict.allowed) return notRun('cancelled', verdict.reason);
    const { variables, context } = this.memory.conversation;
    const { cpu_seconds, wall_seconds } = this.settings.programs;
    const times = { cpu_ms: cpu_seconds * 1000, wall_ms: wall_seconds * 1000 };
    const limits = { ...times, ...(turn.context.record.claimed.spec.exec && EXEC_LIMITS) };
    // A program that has no `library` has no snippets either.
    const { saved, snippet } = this.tools.has('library.list') ? await this.library.shelfOf(turn.context.draft.top) : {};
    const host = { call: calls.call.bind(calls), record: calls.record.bind(calls), snippet };
    this.judged ??= this.catalogue.map((entry) =>
      alwaysAsks(this.tools.get(entry.path)!, turn.context.rules) ? { ...entry, asks: 'always' } : entry,
    );
    const request = { ...program, id, catalogue: this.judged, saved, variables, context, limits, signal, host };
    // Each round ends a call or a timer, of which a program has a bounded number.
    for (;;) {
      const outcome = await this.engine.run({ ...request, journal: [...calls.log.journal] });
      if (outcome.status !== 'suspended') return outcome;
      await calls.whenReady(signal);
    }
  }

  private async end(program: Program, outcome: ProgramOutcome, calls: ProgramCalls, turn: Turn): Promise<Report> {
    const unfinished = await calls.close();
    const { journal } = calls.log;
    const shown = modelReport(program.number, outcome, journal);
    const report = turn.context.record.claimed.spec.exec ? execReport(outcome, journal) : shown;
    const before = this.memory.conversation.variables;
    const after = ('variables' in outcome && outcome.variables) || before;
    const changed = Object.entries(after).filter(([name, value]) => !isDeepStrictEqual(before[name], value));
    const removed = Object.keys(before).filter((name) => !Object.hasOwn(after, name));
    const status = report.ok ? 'completed' : 'failed';
    await this.memory.remember(
      [{ type: 'program.ended', data: { report, changed: Object.fromEntries(changed), removed } }],
      [...unfinished, ...turn.completionOf({ ...this.itemOf(program, turn), status, output: shown.text })],
    );
    return report;
  }

  private async callsOf({ number }: Program, turn: Turn, begun: boolean): Promise<ProgramCalls> {
    const { memory, settings, tools } = this;
    const id = programId(turn.context.record.claimed.session, number);
    const log = begun ? await memory.logOf(number) : { journal: [], notes: {} };
    return new ProgramCalls({ id, number, turn, memory, settings, tools }, log);
  }

  private itemOf({ number, code }: Program, { context: { record, draft } }: Turn): ToolCallItem {
    const operation = { kind: 'program' as const, tool: EXECUTE, cwd: draft.cwd, command: code, paths: [], input: {} };
    const id = programId(record.claimed.session, number);
    return { id, kind: 'tool_call', title: summarize(operation), operation, status: 'running' };
  }
}
