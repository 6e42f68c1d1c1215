// An ACP agent that answers at once and calls no model, so that a benchmark times only what is around it.
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  'session/new': () => ({ sessionId: 'light' }),
  'session/prompt': ({ sessionId }) => {
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Done.' } };
    send({ method: 'session/update', params: { sessionId, update } });
    return { stopReason: 'end_turn' };
  },
};

let unfinished = '';
process.stdin.setEncoding('utf8').on('data', (text) => {
  const lines = (unfinished + text).split('\n');
  unfinished = lines.pop();
  for (const { id, method, params } of lines.map((line) => JSON.parse(line))) {
    if (id !== undefined) send({ id, result: methods[method]?.(params) ?? {} });
  }
});
