// An ACP agent that misbehaves on request. `fake.json` in its directory says how it answers each method, and a prompt's
// text names a scene. It appends all that it receives to `received.jsonl` in the folder named there.
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { folder, silent, refuse, mode, options } = JSON.parse(
  readFileSync(new URL('fake.json', import.meta.url), 'utf8'),
);
const sessionId = 'fresh';
const waiting = new Map();
let requests = 0;
let onCancel = () => {};

const frame = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const send = (...messages) => process.stdout.write(messages.map(frame).join(''));
const update = (fields) => ({ method: 'session/update', params: { sessionId, update: fields } });
const chunk = (text, sessionUpdate = 'agent_message_chunk') =>
  update({ sessionUpdate, content: { type: 'text', text } });
const call = (sessionUpdate, fields) => update({ sessionUpdate, toolCallId: 'call', ...fields });
const cancelled = () => new Promise((resolve) => (onCancel = () => resolve('cancelled')));
const command = { title: 'Run it', name: 'Bash', kind: 'execute', rawInput: { command: 'make' } };
const permission = { sessionId, toolCall: { toolCallId: 'call', ...command }, options };

function request(method, params) {
  send({ id: ++requests, method, params });
  return new Promise((resolve) => waiting.set(requests, resolve));
}

const scenes = {
  async work() {
    send(
      chunk('Hm', 'agent_thought_chunk'),
      chunk('Let me '),
      chunk('see.'),
      call('tool_call', { title: 'Terminal', rawInput: {} }),
    );
    const { result } = await request('session/request_permission', permission);
    send(
      call('tool_call_update', { status: 'completed', rawOutput: 'built' }),
      call('tool_call_update', { title: 'Late' }),
    );
    send(chunk(result.outcome.optionId ?? result.outcome.outcome));
  },
  async ask() {
    const answer = request('session/request_permission', permission);
    send(call('tool_call_update', { title: 'Renamed' }), chunk('Waiting.'));
    return (await Promise.all([cancelled(), answer]))[0];
  },
  run() {
    send(call('tool_call', { ...command, status: 'in_progress' }));
    return cancelled();
  },
  wait() {
    send(chunk('Waiting.'));
    return cancelled();
  },
  late(id) {
    send(
      { id, result: { stopReason: 'end_turn' } },
      { id: 'late', method: 'session/request_permission', params: permission },
    );
    return new Promise(() => {});
  },
  async strange() {
    const replies = [await request('no/such_method', {}), await request('session/request_permission', { options: 7 })];
    send(chunk(replies.map(({ error }) => error.code).join(' ')));
  },
  huge: () => void send(chunk('x'.repeat(20 * 2 ** 20))),
  flood() {
    process.stdout.write('x'.repeat(40 * 2 ** 20));
    return cancelled();
  },
  bypass() {
    send(update({ sessionUpdate: 'current_mode_update', currentModeId: 'bypassPermissions' }));
    return cancelled();
  },
  crash() {
    send(call('tool_call', { ...command, status: 'in_progress' }));
    process.stderr.write('out of luck', () => process.exit(7));
    return cancelled();
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, sessionCapabilities: { resume: {} } },
  }),
  'session/new': () => ({ sessionId }),
  'session/resume': () => ({}),
  'session/cancel': () => onCancel(),
  'session/set_mode'() {
    if (mode) send(update({ sessionUpdate: 'current_mode_update', currentModeId: mode }));
    return {};
  },
  async 'session/prompt'({ prompt }, id) {
    const { text } = prompt.at(-1);
    const scene = scenes[text] ?? (() => void send(chunk(text)));
    return { stopReason: (await scene(id)) ?? 'end_turn' };
  },
};

console.log('Welcome to the fake agent');
createInterface({ input: process.stdin }).on('line', (line) => {
  appendFileSync(`${folder}/received.jsonl`, `${line}\n`);
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (!method) return waiting.get(id)?.(message);
  if (method === silent) return;
  if (method === refuse)
    return send({ id, error: { code: -32603, message: 'Internal error', data: { details: 'Not today' } } });
  void Promise.resolve(methods[method](params, id)).then((result) => id === undefined || send({ id, result }));
});
