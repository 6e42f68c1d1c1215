import { createParser } from 'eventsource-parser';
import { startScriptedModel, steps } from './index.js';

let model;
let script;
beforeAll(async () => {
  model = await startScriptedModel({ script: (request) => script(request) });
});
beforeEach(() => {
  script = () => ({ text: 'Hello' });
});
afterAll(() => model.close());

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const text = (words, ttl?) => ({ type: 'text', text: words, cache_control: ttl && { type: 'ephemeral', ttl } });
const call = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} });
const result = (id, fields = {}) => ({ type: 'tool_result', tool_use_id: id, ...fields });
const tools = [{ name: 'Read', input_schema: { type: 'object' } }];

function post(fields = {}, { headers = {}, path = '/v1/messages?beta=true', signal = null } = {}) {
  return fetch(model.url + path, {
    method: 'POST',
    signal,
    headers: { 'x-api-key': model.key, 'anthropic-version': '2023-06-01', ...headers },
    body: JSON.stringify({ model: 'claude-sonnet-4-6', max_tokens: 2000, messages: [user('Hi')], tools, ...fields }),
  });
}

async function eventsOf(response) {
  const events = [];
  createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) }).feed(await response.text());
  return events;
}

test('a script is routed by the latest typed prompt and what followed it', async () => {
  script = steps({ text: 'first' }, { text: 'second' });
  const reminder = '<system-reminder>\nBe brief.\n</system-reminder>\n';
  const messages = [
    user('One'),
    assistant('Yes'),
    user([text(reminder), text('Two')]),
    { role: 'system', content: 'The date' },
    assistant([call('a')]),
    user([result('a', { content: `No\n\n${reminder}`, is_error: true }), text(reminder)]),
  ];
  expect(await (await post({ messages })).json()).toMatchObject({ content: [{ text: 'second' }] });
  expect(model.requests.at(-1)).toMatchObject({
    prompt: 'Two',
    prompts: ['One', 'Two'],
    step: 1,
    results: [{ text: 'No', is_error: true }],
    tools: ['Read'],
    side: false,
  });
  expect(await (await post({ tools: [] })).json()).toMatchObject({ usage: { input_tokens: 0, output_tokens: 0 } });
});

test('a stream carries each delta, and no more output than max_tokens', async () => {
  script = () => ({ text: ['a', 'b'], calls: [{ name: 'Read', input: { n: 7 } }], usage: { output: 9999 } });
  const events = await eventsOf(await post({ stream: true }));
  expect(events.flatMap(({ delta }) => delta?.text ?? delta?.partial_json ?? [])).toEqual([
    'a',
    'b',
    '',
    '{"n":',
    '7}',
  ]);
  expect(events.slice(-2)).toMatchObject([
    { delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 2000 } },
    { type: 'message_stop' },
  ]);
});

test.each([
  ['eof', 'content_block_delta'],
  ['overloaded', 'error'],
])('a stream cut by %s ends with %s', async (cut, type) => {
  script = () => ({ text: ['a', 'b', 'c'], cut });
  expect((await eventsOf(await post({ stream: true }))).at(-1).type).toBe(type);
});

test('a paused stream has started, and notices that its client left', async () => {
  script = () => ({ pause: new Promise(() => {}) });
  const abort = new AbortController();
  const { value } = await (await post({ stream: true }, { signal: abort.signal })).body.getReader().read();
  expect(Buffer.from(value).toString()).toContain('message_start');
  abort.abort();
  await model.requests.at(-1).closed;
});

test('a scripted error keeps its status and headers', async () => {
  script = () => ({ status: 429, headers: { 'retry-after': '7' } });
  const response = await post();
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '7']);
  expect(await response.json()).toMatchObject({ type: 'error', error: { type: 'rate_limit_error' } });
});

test('thinking must come back unchanged during tool use', async () => {
  script = () => ({ thinking: 'Hmm', calls: [{ name: 'Read', input: {} }] });
  const [thought, use] = (await (await post()).json()).content;
  const statusWith = async (content) => {
    const messages = [user('Hi'), assistant(content), user([result(use.id)])];
    return (await post({ thinking: { type: 'adaptive' }, messages })).status;
  };
  expect(await statusWith([thought, use])).toBe(200);
  expect(await statusWith([{ ...thought, thinking: 'Ha' }, use])).toBe(400);
  expect(await statusWith([use])).toBe(400);
});

test('tokens are counted without the script', async () => {
  const response = await post({ max_tokens: undefined }, { path: '/v1/messages/count_tokens' });
  expect(await response.json()).toEqual({ input_tokens: expect.any(Number) });
});

test('a wrong key, a wrong version and a 33 MB body are refused', async () => {
  expect((await post({}, { headers: { 'x-api-key': 'other' } })).status).toBe(401);
  expect((await post({}, { headers: { 'anthropic-version': '' } })).status).toBe(400);
  expect((await post({ system: 'a'.repeat(33e6) })).status).toBe(413);
});

const manual = { type: 'enabled', budget_tokens: 1024 };
test.each([
  ['max_tokens', { max_tokens: undefined }],
  ['Unrecognized', { store: false }],
  ['non-whitespace', { messages: [user(' ')] }],
  ['non-empty', { messages: [user([])] }],
  ['prefill', { messages: [user('Hi'), assistant('So')] }],
  ['content.0.id', { messages: [user('Hi'), assistant([call('a.1')]), user([result('a.1')])] }],
  ['unique', { messages: [user('Hi'), assistant([call('a'), call('a')]), user([result('a')])] }],
  ['immediately after', { messages: [user('Hi'), assistant([call('a')]), user([text('So'), result('a')])] }],
  ['unexpected', { messages: [user([result('z')])] }],
  ['tools.0.name', { tools: [{ ...tools[0], name: 'a.b' }] }],
  ['top level', { tools: [{ name: 'a', input_schema: { type: 'object', anyOf: [] } }] }],
  ['no tool', { tool_choice: { type: 'tool', name: 'Bash' } }],
  ['maximum of 4', { system: Array(5).fill(text('a', '5m')) }],
  ['must not come after', { system: [text('a', '5m'), text('b', '1h')] }],
  ['greater than', { thinking: manual, max_tokens: 1024 }],
  ['not supported', { thinking: manual, model: 'claude-opus-4-7' }],
  ['forces tool use', { thinking: manual, tool_choice: { type: 'any' } }],
  ['only be set to 1', { thinking: manual, temperature: 0 }],
  ['cannot both', { temperature: 1, top_p: 1 }],
])('refuses with "%s"', async (words, fields) => {
  const response = await post(fields);
  expect([response.status, (await response.json()).error]).toEqual([
    400,
    { type: 'invalid_request_error', message: expect.stringContaining(words) },
  ]);
});
