import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createClient } from '@harness/client';
import { WebSocketServer } from 'ws';
import { nodeTransport } from './node-transport.js';

let server;
afterEach(() => {
  server.closeAllConnections();
  server.close();
});

async function serve(answer) {
  const seen = [];
  server = createServer((request, reply) => {
    void text(request).then((body) => {
      seen.push({ line: `${request.method} ${request.url}`, body: body ? JSON.parse(body) : undefined });
      answer(reply, seen.length);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { seen, client: createClient(nodeTransport(`http://127.0.0.1:${server.address().port}`, {})) };
}

test('puts arguments in the path, the query or the body', async () => {
  const { client, seen } = await serve((reply) => reply.end('{}'));
  await client.get_session({ session: 'a/b?', lines: 0, wait_seconds: undefined });
  await client.send_message({ session: 's', text: 'hi', request_id: 'r' });
  await client.revoke_token({ id: 't', request_id: 'r&' });
  await expect(client.stop_session({ session: '..' })).rejects.toMatchObject({ code: 'invalid_input' });
  expect(seen).toEqual([
    { line: 'GET /api/v1/sessions/a%2Fb%3F?lines=0' },
    { line: 'POST /api/v1/sessions/s/messages', body: { text: 'hi', request_id: 'r' } },
    { line: 'DELETE /api/v1/tokens/t?request_id=r%26' },
  ]);
});

test('repeats a dropped write under one request id', async () => {
  const { client, seen } = await serve((reply, count) =>
    count === 1 ? reply.destroy() : reply.end('{"session":"s"}'),
  );
  expect(await client.start_session({ task: 'go' })).toEqual({ session: 's' });
  expect(seen[0].body.request_id).toMatch(/^\w{32}$/);
  expect(seen).toEqual([seen[0], seen[0]]);
});

test('names the request id when the host goes away after a write was sent', async () => {
  const { client, seen } = await serve((reply) => {
    server.close();
    reply.destroy();
  });
  const error = await client.start_session({ task: 'go' }).catch((thrown) => thrown);
  expect(error.toJSON()).toMatchObject({ code: 'outcome_unknown', request_id: seen[0].body.request_id });
  await expect(client.start_session({ task: 'go' })).rejects.toMatchObject({ code: 'not_running' });
});

test("passes on the host's failure, and does not ask again", async () => {
  const error = { code: 'conflict', message: 'Changed.', paths: ['a'] };
  const { client, seen } = await serve((reply) => reply.writeHead(409).end(JSON.stringify({ error })));
  expect((await client.apply_proposal({ session: 's' }).catch((thrown) => thrown)).toJSON()).toEqual(error);
  expect(seen).toHaveLength(1);
});

test('goes on from its cursor after each drop, with no event missed or repeated', async () => {
  const { client } = await serve((reply) => reply.end('{}'));
  const cursors = [];
  new WebSocketServer({ server }).on('connection', (socket, request) => {
    const after = Number(request.url.split('after=')[1]);
    cursors.push(after);
    for (const seq of [after, after + 1, after + 2]) socket.send(JSON.stringify({ kind: 'event', event: { seq } }));
    socket.close();
  });
  const done = new AbortController();
  const seqs = [];
  const onFrame = ({ event }) => seqs.push(event.seq) === 5 && done.abort();
  await client.watchSession({ session: 's', after: 3 }, { signal: done.signal, onFrame });
  expect({ cursors, seqs }).toEqual({ cursors: [3, 5, 7], seqs: [4, 5, 6, 7, 8] });
});

test('ends a watch with the reason for which it is refused', async () => {
  const error = { code: 'unauthorized', message: 'Sign in.' };
  const { client } = await serve((reply) => reply.writeHead(401).end(JSON.stringify({ error })));
  const watching = client.watchInbox({ signal: new AbortController().signal, onFrame() {} });
  await expect(watching).rejects.toMatchObject(error);
});
