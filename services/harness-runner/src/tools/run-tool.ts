import type { AgentHost, ToolResult, Verdict } from '@harness/agents';
import { failureOf, type ToolCallItem, type ToolOperation } from '@harness/contracts';
import { summarize, type Facts } from '@harness/policy';
import { textOf, type CallContext, type HostTool, type PlannedCall } from './host-tool.js';

/** The turn in which a host tool is called. */
export interface ToolCaller extends Pick<AgentHost, 'itemStarted' | 'itemCompleted'> {
  /** Has stored its verdict when it resolves. */
  decide(call: { item: string; operation: ToolOperation }, facts: Partial<Facts>): Promise<Verdict>;
}

export function callItem(
  id: string,
  tool: HostTool,
  given: unknown,
  cwd: string,
  call: Omit<PlannedCall, 'execute'>,
): ToolCallItem {
  const { paths = [], diffs, command, connector, input = given } = call;
  const operation = { kind: tool.kind, tool: tool.name, cwd, command, paths, input, diffs, connector };
  return { id, kind: 'tool_call', title: summarize(operation), operation, status: 'running' };
}

/** An external agent's call: validate, policy, journal, execute. It never rejects, and always leaves an item. */
export async function runTool(
  tool: HostTool,
  input: unknown,
  context: CallContext,
  caller: ToolCaller,
): Promise<ToolResult> {
  const start = (call: Omit<PlannedCall, 'execute'>): ToolCallItem => {
    const item = callItem(context.idempotency_key, tool, input, context.draft.cwd, call);
    caller.itemStarted(item);
    return item;
  };
  let item: ToolCallItem | undefined;
  let result: ToolResult;
  let failure: 'failed' | 'unknown' = 'failed';
  try {
    const call = await tool.plan(input, context.draft);
    item = start(call);
    const facts = { ...call.facts, host_tool: true };
    const verdict = await caller.decide({ item: item.id, operation: item.operation }, facts);
    result = verdict.allowed
      ? { ok: true, text: textOf(tool, await call.execute({ ...context, keep: () => {} }), input) }
      : { ok: false, text: verdict.reason };
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code === 'outcome_unknown') failure = 'unknown';
    result = { ok: false, text: message };
  }
  item ??= start({});
  caller.itemCompleted({ ...item, status: result.ok ? 'completed' : failure, output: result.text });
  return result;
}
