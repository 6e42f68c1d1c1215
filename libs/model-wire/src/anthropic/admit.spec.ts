import { admitted, bodyOf, URLS } from '../../../../test/support/wire.js';
import { headersFor, inputTokensOf } from '../index.js';

const user = (content) => ({ role: 'user', content });
const tool = (name, fields = {}) => ({ name, input_schema: { type: 'object' }, ...fields });
const result = (...content) => ({ type: 'tool_result', tool_use_id: 'a', content });
const image = (source) => ({ type: 'image', source });
const document = (source, fields = {}) => ({ type: 'document', source, ...fields });
const inline = (length) => ({ type: 'base64', media_type: 'x', data: 'A'.repeat(length) });
const saying = (...blocks) => ({ messages: [user(blocks)] });
const base = { model: 'claude-opus-5', max_tokens: 32_000, messages: [user('Hi')] };

const admitText = (json, model = 'claude-sonnet-4-6') => admitted(URLS.anthropic, json, `anthropic/${model}`, ['Read']);
const admit = (fields = {}, model?) => admitText(JSON.stringify({ ...base, ...fields }), model);
const sent = (fields) => bodyOf(admit(fields));
const bound = (fields, model?) => inputTokensOf(admit(fields, model).worst);
const refusal = (words) => expect.objectContaining({ code: 'invalid_input', message: expect.stringContaining(words) });
const forced = { ...base, model: 'claude-sonnet-4-6', service_tier: 'standard_only' };

describe('the body that is sent', () => {
  test("is the agent's own, under the session's model", () => {
    const fields = {
      stream: true,
      system: [{ type: 'text', text: 'é字🙂', cache_control: { type: 'ephemeral' } }],
      tools: [tool('Read', { defer_loading: true })],
      messages: [
        user('Hi'),
        { role: 'system', content: 'The date', output_config: { effort: 'low' } },
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: '', signature: 's' },
            { type: 'redacted_thinking', data: 'd' },
            { type: 'tool_use', id: 'a', name: 'Read', input: image({ type: 'url', url: 'just an argument' }) },
          ],
        },
        user([result(image(inline(4)))]),
      ],
      thinking: { type: 'adaptive', display: 'updates' },
      context_management: { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] },
      metadata: { user_id: 'u' },
    };
    expect(sent(fields)).toEqual({ ...forced, ...fields });
    expect(admit(fields)).toMatchObject({ streamed: true, dropped_tools: [] });
  });

  test('can have a lower max_tokens', () => {
    expect(bodyOf(admit(), 5000)).toEqual({ ...forced, max_tokens: 5000 });
  });

  test('has only the input when tokens are counted', () => {
    const input = { model: forced.model, messages: base.messages };
    expect(JSON.parse(admit({ stream: true, temperature: 1 }).encodeCount().body.toString())).toEqual(input);
  });

  test('has nothing that changes the price', () => {
    const dearer = { speed: 'fast', service_tier: 'auto', inference_geo: 'us', fallbacks: 'default', compaction: {} };
    const context_management = { edits: [{ type: 'compact_20260112' }] };
    expect(sent({ ...dearer, context_management })).toEqual({ ...forced, context_management: { edits: [] } });
  });

  test('has no trace of a tool outside the profile', () => {
    const fields = {
      tools: [tool('Read'), tool('Bash')],
      tool_choice: { type: 'tool', name: 'Bash' },
      ...saying(result({ type: 'tool_reference', tool_name: 'Bash' })),
    };
    expect(admit(fields).dropped_tools).toEqual(['Bash']);
    expect(sent(fields)).toEqual({
      ...forced,
      tools: [tool('Read')],
      ...saying(result({ type: 'text', text: 'The tool Bash is not available.' })),
    });
    expect(sent({ tools: [tool('Bash')], tool_choice: { type: 'any' } })).toEqual({ ...forced, tools: [] });
  });

  test('has each field once, so the provider reads what was checked', () => {
    const request = admitText(`{"max_tokens":128000,${JSON.stringify({ ...base, max_tokens: 7 }).slice(1)}`);
    expect(
      request
        .encode(7)
        .body.toString()
        .match(/"max_tokens":\d+/g),
    ).toEqual(['"max_tokens":7']);
  });
});

describe('a request is refused', () => {
  const url = { type: 'url', url: 'https://example.test/a' };
  test.each([
    ['tools.0.type: only tools that the agent', { tools: [{ type: 'web_search_20250305', name: 'Read' }] }],
    ['does not allow mcp_servers', { mcp_servers: [{ type: 'url' }] }],
    ['does not allow container', { container: 'c' }],
    ['does not allow thread', { thread: { type: 'continue' } }],
    ['messages.0.content: 0.source.type: only inline', saying(image(url))],
    ['only inline', saying(document({ type: 'file', file_id: 'f' }))],
    ['only inline', saying(result(document({ type: 'content', content: [image(url)] })))],
    ['kind of block', saying({ type: 'container_upload', file_id: 'f' })],
    ['kind of block', saying({ type: 'server_tool_use', name: 'web_fetch' })],
    ['only a tool from', saying({ type: 'tool_addition', tool: { type: 'tool_definition' } })],
    ['system', { system: [image(url)] }],
    ['ttl', { cache_control: { type: 'ephemeral', ttl: '24h' } }],
    ['max_tokens', { max_tokens: -1 }],
    ['max_tokens', { max_tokens: '9' }],
    ['messages', { messages: undefined }],
    ['expected text or a list', { messages: [user(7)] }],
  ])('with "%s"', (words, fields) => {
    expect(() => admit(fields)).toThrow(refusal(words));
  });

  test.each(['', '{"a":', 'null', '[]'])('when its body is %j', (body) => {
    expect(() => admitText(body)).toThrow(refusal('was refused'));
  });

  test('when it is nested without end', () => {
    const nested = `${JSON.stringify(base).slice(0, -1)},"output_config":{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}}`;
    expect(() => admitText(nested)).toThrow(refusal('was refused'));
  });

  test('at the first of ten million faults', () => {
    const body = `{"messages":[{"role":"user","content":[${'1,'.repeat(1e7)}1]}]}`;
    expect(() => admitText(body)).toThrow(refusal('messages.0.content: 0:'));
  });

  test('when it is over 32 MB', () => {
    expect(() => admit({ system: 'a'.repeat(33e6) })).toThrow(expect.objectContaining({ code: 'too_large' }));
  });
});

describe('the worst case', () => {
  const extra = (fields) => bound(fields) - bound({});

  test.each([
    ['ASCII', 'a', 1],
    ['Chinese', '字', 3],
    ['emoji', '🙂', 4],
    ['a ligature that normalises to a phrase', '\ufdfa', 33],
  ])('has a token for each byte of %s', (_name, char, bytes) => {
    expect(extra({ messages: [user(`Hi${char.repeat(1000)}`)] })).toBe(1000 * bytes);
  });

  test.each([100, 5_000_000])('counts an image of %d bytes as the largest image', (length) => {
    const tokens = extra(saying(result(image(inline(length)))));
    expect([tokens > 4784, tokens < 5500]).toEqual([true, true]);
  });

  test('counts thinking or its signature, whichever is longer', () => {
    const thought = (text, signature) =>
      saying({ type: 'thinking', thinking: 'a'.repeat(text), signature: 'a'.repeat(signature) });
    expect(bound(thought(3000, 9000)) - bound(thought(0, 0))).toBe(9000);
  });

  test('counts a deferred tool each time that it is brought in', () => {
    const reference = { type: 'tool_reference', tool_name: 'Read' };
    const tools = [tool('Read', { description: 'a'.repeat(10_000) })];
    expect(extra({ tools, ...saying(result(reference, reference)) })).toBeGreaterThan(30_000);
  });

  test('is the context window for a PDF, and never more than that', () => {
    expect(bound(saying(document(inline(100))), 'claude-haiku-4-5')).toBe(200_000);
    expect(bound({ system: 'a'.repeat(5e6) })).toBe(1_000_000);
    expect(bound({ system: 'a'.repeat(5e6) }, 'unlisted')).toBeGreaterThan(5e6);
  });

  test.each([
    ['input_tokens', { system: '"cache_control":{"ttl":"1h"}' }],
    ['cache_write_tokens', { cache_control: { type: 'ephemeral' } }],
    [
      'cache_write_1h_tokens',
      saying(result({ type: 'text', text: 'a', cache_control: { type: 'ephemeral', ttl: '1h' } })),
    ],
  ])('is all %s where that is the dearest class', (name, fields) => {
    expect(admit(fields).worst).toMatchObject({ [name]: bound(fields), output_tokens: 32_000 });
  });

  test.each([
    [{}, 4096],
    [{ max_tokens: 100 }, 100],
    [{ thinking: { type: 'enabled', budget_tokens: 10_000 } }, 14_096],
    [{ thinking: { type: 'enabled', budget_tokens: 31_999 } }, 32_000],
  ])('of %j can be lowered to %d output tokens', (fields, floor) => {
    expect(admit(fields).min_output_tokens).toBe(floor);
  });
});

test("the provider gets the host's key, and none of the agent's dearer betas or other headers", () => {
  const betas = 'effort-2025-11-24, fast-mode-2026-02-01,context-1m-2025-08-07,Fast-Mode-2026-02-01';
  const agent = { 'x-api-key': 'fake', authorization: 'Bearer a', cookie: 'a', 'anthropic-beta': betas };
  expect(headersFor('anthropic', 'real', agent)).toEqual({
    'content-type': 'application/json',
    'accept-encoding': 'identity',
    'anthropic-version': '2023-06-01',
    'anthropic-beta': 'effort-2025-11-24',
    'x-api-key': 'real',
  });
});
