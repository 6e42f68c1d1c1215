// Stands in for Codex or Claude Code, to misbehave in ways that the real ones seldom do. The prompt says how.
import { appendFileSync } from 'node:fs';

const { PROTOCOL, SILENT_AT, MODE, LOG } = process.env;
const ids = { threadId: 'thread', turnId: 'turn' };
const command = { type: 'commandExecution', id: 'call', command: 'make', cwd: '/' };
const control = (request_id, request) => ({ type: 'control_request', request_id, request });
const block = (type, content) => ({ type, message: { content: [content] } });

const frames = {
  codex: {
    nameOf: (message) => message.method,
    promptOf: ({ params }) => params?.input?.[0].text,
    reply: ({ id }) => ({
      id,
      result: { thread: { id: 'thread' }, approvalPolicy: MODE ?? 'untrusted', approvalsReviewer: 'user', data: [] },
    }),
    begin: { method: 'turn/started', params: { turn: { id: 'turn' } } },
    say: (delta) => ({ method: 'item/agentMessage/delta', params: { ...ids, itemId: 'text', delta } }),
    ask: {
      id: 'ask',
      method: 'item/commandExecution/requestApproval',
      params: { ...ids, itemId: 'call', command: 'make' },
    },
    odd: [
      { id: 'odd', method: 'account/chatgptAuthTokens/refresh', params: {} },
      { id: 'odd', method: 'item/tool/call' },
    ],
    ran: [
      { method: 'item/started', params: { ...ids, item: command } },
      { method: 'item/completed', params: { ...ids, item: { ...command, status: 'completed' } } },
    ],
    end: (status) => ({ method: 'turn/completed', params: { turn: { id: 'turn', status } } }),
  },
  'claude-code': {
    nameOf: (message) => message.request?.subtype ?? (message.type === 'user' ? 'user' : undefined),
    promptOf: ({ message }) => message?.content[0].text,
    reply: ({ request_id }) => ({ type: 'control_response', response: { request_id, response: {} } }),
    begin: { type: 'system', permissionMode: MODE ?? 'default' },
    say: (text) => ({ type: 'stream_event', event: { type: 'content_block_delta', delta: { text } } }),
    ask: control('ask', { subtype: 'can_use_tool', tool_name: 'Bash', tool_use_id: 'call', input: {} }),
    odd: [control('odd', { subtype: 'elicitation' }), control('odd')],
    ran: [
      block('assistant', { type: 'tool_use', id: 'call', name: 'Bash', input: {} }),
      block('user', { type: 'tool_result', tool_use_id: 'call' }),
    ],
    end: (status) => ({ type: 'result', is_error: status !== 'completed' }),
  },
}[PROTOCOL];

const send = (...messages) => process.stdout.write(messages.map((each) => `${JSON.stringify(each)}\n`).join(''));
const done = frames.end('completed');
const turns = {
  wait() {},
  ask: () => send(frames.ask),
  late: () => send(done, frames.ask),
  odd: () => send(...frames.odd, done),
  unasked: () => send(...frames.ran, done),
  huge: () => send(frames.say(`\u2028${'x'.repeat(20 * 2 ** 20)}\u2029`), done),
  flood: () => process.stdout.write('x'.repeat(40 * 2 ** 20)),
};

console.log('Welcome to the fake agent');
let rest = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop();
  for (const line of lines) {
    appendFileSync(LOG, `${line}\n`);
    const message = JSON.parse(line);
    const name = frames.nameOf(message);
    if (name === undefined || (SILENT_AT && name.includes(SILENT_AT))) continue;
    send(frames.reply(message));
    if (name.includes('interrupt')) send(frames.end('interrupted'));
    const turn = turns[frames.promptOf(message)];
    if (!turn) continue;
    send(frames.begin);
    turn();
  }
}
