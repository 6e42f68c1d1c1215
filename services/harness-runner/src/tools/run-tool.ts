import type { AgentHost, ToolResult, Verdict } from '@harness/agents';
import { messageOf, type ToolCallItem, type ToolOperation } from '@harness/contracts';
import { newId } from '@harness/platform';
import { summarize, type Facts } from '@harness/policy';
import { textOf, type CallContext, type HostTool, type PlannedCall } from './host-tool.js';

/** The turn in which a host tool is called. */
export interface ToolCaller
  extends Pick<AgentHost, 'itemStarted' | 'itemCompleted'>, Omit<CallContext, 'idempotency_key'> {
  /** Has stored its verdict when it resolves. */
  decide(call: { item: string; operation: ToolOperation }, facts: Partial<Facts>): Promise<Verdict>;
}

/** The one path of every host tool: validate, policy, journal, execute. It never rejects, and always leaves an item. */
export async function runTool(tool: HostTool, input: unknown, caller: ToolCaller): Promise<ToolResult> {
  const start = ({
    paths = [],
    diffs,
    command,
    connector,
    input: shown = input,
  }: Omit<PlannedCall, 'execute'>): ToolCallItem => {
    const operation = {
      kind: tool.kind,
      tool: tool.name,
      cwd: caller.draft.cwd,
      command,
      paths,
      input: shown,
      diffs,
      connector,
    };
    const item = { id: newId(), kind: 'tool_call', title: summarize(operation), operation, status: 'running' } as const;
    caller.itemStarted(item);
    return item;
  };
  let item: ToolCallItem | undefined;
  let result: ToolResult;
  try {
    const call = await tool.plan(input, caller.draft);
    item = start(call);
    const facts = { ...call.facts, host_tool: true };
    const verdict = await caller.decide({ item: item.id, operation: item.operation }, facts);
    const { signal, run, turn, draft, waitFor } = caller;
    const context = { idempotency_key: item.id, signal, run, turn, draft, waitFor, keep: (): void => {} };
    result = verdict.allowed
      ? { ok: true, text: textOf(tool, await call.execute(context), input) }
      : { ok: false, text: verdict.reason };
  } catch (error) {
    result = { ok: false, text: messageOf(error) };
  }
  item ??= start({});
  caller.itemCompleted({ ...item, status: result.ok ? 'completed' : 'failed', output: result.text });
  return result;
}
