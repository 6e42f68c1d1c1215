import { EventEmitter, once } from 'node:events';
import type { AgentHost } from '@harness/agents';
import type { Item, ToolCallItem, ToolOperation } from '@harness/contracts';

/** A host that records what a driver tells it. It allows every call unless given `decide`. */
export function recordingHost(decide: AgentHost['permit'] = async () => ({ allowed: true })) {
  const events = new EventEmitter();
  const record = <Entry>(list: Entry[], entry: Entry) => {
    list.push(entry);
    events.emit('change');
  };
  const host = {
    deltas: [] as Parameters<AgentHost['delta']>[0][],
    started: [] as ToolCallItem[],
    completed: [] as Item[],
    asked: [] as ToolOperation[],
    delta: (delta) => record(host.deltas, delta),
    itemStarted: (item) => record(host.started, item),
    itemCompleted: (item) => record(host.completed, item),
    permit(call, signal) {
      record(host.asked, call.operation);
      return decide(call, signal);
    },
    async until(condition: () => unknown) {
      while (!condition()) await once(events, 'change');
    },
  };
  return host;
}
