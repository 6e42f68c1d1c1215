// An Anthropic server that answers at once with 200 deltas, so that a benchmark times only the proxy before it.
// A request that offers tools is an agent's own, and goes on to the scripted model.
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';

const [port, scriptedModel] = process.argv.slice(2);
const usage = { input_tokens: 25_000, output_tokens: 1 };
const events = [
  {
    type: 'message_start',
    message: { id: 'msg_1', type: 'message', role: 'assistant', model: 'm', content: [], usage },
  },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  ...Array.from({ length: 200 }, (_each, n) => ({
    type: 'content_block_delta',
    index: 0,
    delta: { type: 'text_delta', text: `word${n} ` },
  })),
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 200 } },
  { type: 'message_stop' },
];
const reply = Buffer.from(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));

createServer((incoming, response) => {
  const { method, headers, url } = incoming;
  void buffer(incoming).then((body) => {
    if (!body.includes('"name":"Bash"'))
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply);
    return request(scriptedModel + url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(200, answer.headers)),
    ).end(body);
  });
}).listen(Number(port), '127.0.0.1');
