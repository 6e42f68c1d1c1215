import { startScriptedModel } from './index.js';

let model;
let reply;
beforeAll(async () => {
  model = await startScriptedModel({ script: () => reply });
});
beforeEach(() => {
  reply = { text: 'Hello' };
});
afterAll(() => model.close());

const parameters = { type: 'object', properties: { patch: { type: 'string' } } };
const user = { role: 'user', content: 'Hi' };
const typed = { role: 'user', parts: [{ text: 'Hi' }] };
const called = (fields = {}) => ({ role: 'model', parts: [{ functionCall: { name: 'edit' }, ...fields }] });
const answered = { role: 'user', parts: [{ functionResponse: { name: 'edit', response: { output: 'Fine' } } }] };

const formats = {
  responses: {
    path: '/v1/responses',
    body: { model: 'gpt-5.5', store: false, input: [user], tools: [{ type: 'custom', name: 'edit' }] },
    usage: { usage: { input_tokens: 130, input_tokens_details: { cached_tokens: 30 }, output_tokens: 20 } },
    followUp: ({ output }) => ({
      input: [user, output[1], { type: 'custom_tool_call_output', call_id: output[1].call_id, output: 'Fine' }],
    }),
    call: '"input":"raw"',
  },
  chat: {
    path: '/v1/chat/completions',
    body: { model: 'local', messages: [user], tools: [{ type: 'function', function: { name: 'edit', parameters } }] },
    usage: { usage: { prompt_tokens: 130, prompt_tokens_details: { cached_tokens: 30 }, completion_tokens: 20 } },
    followUp: ({ choices: [{ message }] }) => ({
      messages: [user, message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Fine' }],
    }),
    call: JSON.stringify('{"patch":"raw"}'),
  },
  gemini: {
    path: '/v1beta/models/gemini-3-pro-preview:generateContent',
    body: { contents: [typed], tools: [{ functionDeclarations: [{ name: 'edit', parameters }] }] },
    usage: {
      usageMetadata: {
        promptTokenCount: 130,
        cachedContentTokenCount: 30,
        candidatesTokenCount: 15,
        thoughtsTokenCount: 5,
      },
    },
    followUp: ({ candidates }) => ({ contents: [typed, candidates[0].content, answered] }),
    call: '"args":{"patch":"raw"}',
  },
};

function post(format, fields = {}, key = model.key) {
  return fetch(model.url + formats[format].path, {
    method: 'POST',
    headers: format === 'gemini' ? { 'x-goog-api-key': key } : { authorization: `Bearer ${key}` },
    body: JSON.stringify({ ...formats[format].body, ...fields }),
  });
}

test.each(Object.keys(formats))('%s words a freeform call and its usage, and reads the result', async (format) => {
  reply = { thinking: 'Hmm', calls: [{ name: 'edit', input: 'raw' }], usage: { cache_read: 30 } };
  const first = await (await post(format)).json();
  expect(first).toMatchObject(formats[format].usage);
  expect(JSON.stringify(first)).toContain(formats[format].call);

  await post(format, formats[format].followUp(first));
  expect(model.requests.at(-1)).toMatchObject({
    format,
    prompt: 'Hi',
    step: 1,
    results: [{ text: 'Fine' }],
    tools: ['edit'],
  });
  expect((await (await post(format, {}, 'other')).json()).error.message).toContain('API key');
});

const toolCall = { id: 'a', type: 'function', function: { name: 'edit', arguments: '{}' } };
test.each([
  [
    'responses',
    'No tool output',
    { input: [user, { type: 'function_call', call_id: 'a', name: 'b', arguments: '{}' }] },
  ],
  ['responses', 'No tool call', { input: [{ type: 'function_call_output', call_id: 'a', output: '' }] }],
  ['responses', 'not be verified', { input: [{ type: 'reasoning', summary: [], encrypted_content: 'forged' }, user] }],
  ['responses', 'not persisted', { input: [{ type: 'reasoning', id: 'rs_1', summary: [] }, user] }],
  ['responses', 'output_text', { input: [{ role: 'assistant', content: [{ type: 'input_text', text: 'a' }] }] }],
  ['responses', 'temperature', { temperature: 0 }],
  ['responses', 'strict schema', { tools: [{ type: 'function', name: 'a', parameters, strict: true }] }],
  ['chat', 'must be followed', { messages: [user, { role: 'assistant', tool_calls: [toolCall] }, user] }],
  ['chat', 'must be a response', { messages: [{ role: 'tool', tool_call_id: 'a', content: '' }] }],
  ['chat', 'only allowed', { tools: undefined, tool_choice: 'auto' }],
  ['gemini', 'must match', { contents: [typed, called(), typed] }],
  ['gemini', 'missing a thought_signature', { contents: [typed, called(), answered] }],
  ['gemini', 'Corrupted', { contents: [typed, called({ thoughtSignature: 'forged' }), answered] }],
  ['gemini', '$schema', { tools: [{ functionDeclarations: [{ name: 'a', parameters: { $schema: 'x' } }] }] }],
])('%s refuses with "%s"', async (format, words, fields) => {
  const response = await post(format, fields);
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(words)]);
});
