import { gzipSync } from 'node:zlib';
import { serve, SHOP_DOCUMENT, type LocalService } from '../../../../test/support/shop-service.js';
import { Connector, discover } from '../index.js';

const KEY = 'canary-key-90210';
const signal = new AbortController().signal;
const text = { type: 'string' };

let service: LocalService;
let elsewhere: LocalService;

beforeAll(async () => {
  elsewhere = await serve((_, response) => response.end(SHOP_DOCUMENT));
  service = await serve(({ url, headers }, response) => {
    const json = { 'content-type': 'application/json' };
    const replies = {
      away: () => response.writeHead(302, { location: `${elsewhere.url}/x` }).end(),
      near: () => response.writeHead(307, { location: '/api/things/here' }).end(),
      refuse: () => response.writeHead(403).end(`${headers.authorization} is wrong, as is ${KEY}`),
      bomb: () => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(9 * 2 ** 20))),
      drop: () => response.writeHead(200).destroy(),
      long: () => response.writeHead(200, json).end('{"id":9007199254740993,"s":"9007199254740993 \\"","n":1.5}'),
    };
    return replies[url.split(/[/?]/)[3]]?.() ?? { url };
  });
});
afterAll(() => [service, elsewhere].forEach((each) => each.close()));

async function connect(document: string | object, base_url = `${service.url}/api`) {
  const whole = typeof document === 'string' ? document : JSON.stringify({ openapi: '3.1.0', ...document });
  const headers = { Authorization: `Bearer ${KEY}` };
  const connector = new Connector(await discover('api', { kind: 'openapi', document: whole, base_url, headers }));
  const method = (name: string) => connector.methods.find((each) => each.name === name);
  const prepare = (name: string, input?: object) => connector.prepare(method(name), input);
  return {
    connector,
    method,
    prepare,
    call: (name, input?) => prepare(name, input)({ signal, idempotency_key: 'k-1' }),
  };
}

const things = (parameters: object[] = [], rest = {}) => ({
  paths: { '/things/{id}': { parameters, get: { operationId: 'get' }, post: { operationId: 'post' } } },
  ...rest,
});

test('YAML with a byte order mark and CRLF gives typed methods, whose recursive schemas are checked', async () => {
  const { connector, method, prepare, call } = await connect(`\ufeff${SHOP_DOCUMENT.replaceAll('\n', '\r\n')}`);
  expect(connector.summary()).toMatchObject({ methods: 2, read_only_methods: 1, settings: ['Authorization'] });
  expect(method('listOrders').output_schema).toMatchObject({ items: { $ref: '#/$defs/Order' }, $defs: { Order: {} } });

  const order = { customer: 'Ada', total: 1 };
  expect(() => prepare('createOrder')).toThrow("required property 'body'");
  expect(() => prepare('createOrder', { body: { ...order, total: 0 } })).toThrow('body.total must be > 0');
  expect(() => prepare('createOrder', { body: { ...order, replaces: { total: 1 } } })).toThrow('customer');
  expect(() => prepare('createOrder', { body: order, 'Idempotency-Key': 'mine' })).toThrow('additional');
  await call('createOrder', { body: { ...order, replaces: null } });
  expect(service.requests.at(-1)).toMatchObject({
    method: 'POST',
    url: '/api/orders',
    headers: { authorization: `Bearer ${KEY}`, 'idempotency-key': 'k-1', 'content-type': 'application/json' },
    body: '{"customer":"Ada","total":1,"replaces":null}',
  });
});

test('names are legal and distinct, and only GET and HEAD count as reads', async () => {
  const named = (operationId) => ({ operationId });
  const item = { get: named('a-b'), head: named('a.b'), put: named('delete'), patch: named('2é'), post: named('then') };
  const { connector } = await connect({ paths: { '/x': item, '/x/{id}': { options: {}, trace: {} } } });
  expect(connector.methods.map(({ name, read_only }) => `${name} ${read_only}`)).toEqual([
    'a_b true',
    'a_b_2 true',
    'delete_2 false',
    '_2e false',
    'then_2 false',
    'options_x_id false',
  ]);
});

test('each style of parameter and body is spelled as the document says', async () => {
  const query = (name, rest = {}) => ({ name, in: 'query', schema: {}, ...rest });
  const parameters = [query('id'), query('a', { explode: false }), query('f', { style: 'deepObject' })];
  const posting = (type) => ({ post: { requestBody: { content: { [type]: {} } } } });
  const { call } = await connect({
    paths: {
      ...things(parameters).paths,
      '/form': posting('application/x-www-form-urlencoded'),
      '/parts': posting('multipart/form-data'),
    },
  });
  expect(await call('get', { id: 'a/b?c#d', query_id: [1, 2], a: ['x', 'y'], f: { k: '&' } })).toEqual({
    url: '/api/things/a%2Fb%3Fc%23d?id=1&id=2&a=x%2Cy&f%5Bk%5D=%26',
  });
  await call('post_form', { body: { a: 'b c', m: { k: 1 } } });
  expect(service.requests.at(-1).body).toBe('a=b+c&m%5Bk%5D=1');
  await call('post_parts', { body: { a: 'b' } });
  const { headers, body } = service.requests.at(-1);
  expect(body).toContain(
    `--${headers['content-type'].split('boundary=')[1]}\r\nContent-Disposition: form-data; name="a"\r\n\r\nb`,
  );
});

test.each(['..', '.', '', '../admin', 'a/../..', '..\\x', '%2e%2e', '%252E%252e%2fx', '..;/x'])(
  'the path argument "%s" is refused before anything is sent',
  async (id) => {
    const { prepare } = await connect(things());
    expect(() => prepare('get', { id })).toThrow('goes into the path');
  },
);

test('no argument sets a credential, the host or the verb', async () => {
  const headers = [
    'Authorization',
    'Host',
    'Cookie',
    'X-HTTP-Method-Override',
    'X-Forwarded-Host',
    'X-Pass',
    'X-Trace',
  ];
  const parameters = [
    ...headers.map((name) => ({ name, in: 'header', schema: text })),
    ...['pass', 'tenant', '_method', 'filter'].map((name) => ({ name, in: 'query', schema: {} })),
    { name: 'sid', in: 'cookie', schema: text },
  ];
  const securitySchemes = {
    a: { type: 'apiKey', in: 'header', name: 'x-pass' },
    b: { type: 'apiKey', in: 'query', name: 'pass' },
  };
  const { method, prepare, call } = await connect(
    things(parameters, { components: { securitySchemes } }),
    `${service.url}/api?tenant=7`,
  );
  expect(Object.keys(method('get').input_schema.properties)).toEqual(['id', 'X-Trace', 'filter']);
  for (const key of ['_method', 'pass', 'Tenant'])
    expect(() => prepare('get', { id: '1', filter: { [key]: 'x' } })).toThrow('cannot set');
  expect(() => prepare('get', { id: '1', 'X-Trace': 'a\r\nHost: b' })).toThrow('one line');
  expect(await call('get', { id: '@other.test' })).toEqual({ url: '/api/things/%40other.test?tenant=7' });
});

test('a reply cannot lead elsewhere, show the credential, flood the host or lose digits', async () => {
  const { call } = await connect(things());
  await expect(call('get', { id: 'away' })).rejects.toThrow('not followed');
  await expect(call('post', { id: 'near' })).rejects.toThrow('not followed');
  expect(elsewhere.requests).toEqual([]);
  expect(await call('get', { id: 'near' })).toEqual({ url: '/api/things/here' });
  await expect(call('get', { id: 'refuse' })).rejects.toThrow(
    'api.get failed: HTTP 403 [hidden] is wrong, as is [hidden]',
  );
  await expect(call('get', { id: 'bomb' })).rejects.toMatchObject({ code: 'too_large' });
  await expect(call('get', { id: 'drop' })).rejects.toMatchObject({ code: 'connector_failed' });
  await expect(call('post', { id: 'drop' })).rejects.toMatchObject({ code: 'outcome_unknown' });
  expect(await call('get', { id: 'long' })).toEqual({ id: '9007199254740993', s: '9007199254740993 "', n: 1.5 });
});

test('no other document is fetched, and what needs one is reported', async () => {
  const $ref = `${elsewhere.url}/other.yaml#/X`;
  const { connector } = await connect({
    paths: {
      '/a': {
        get: { parameters: [{ $ref }] },
        post: { requestBody: { content: { 'application/json': { schema: { $ref } } } } },
      },
      '/b': { get: { servers: [{ url: elsewhere.url }] } },
    },
  });
  expect(connector.methods.map(({ name }) => name)).toEqual(['post_a']);
  expect(connector.summary().left_out).toEqual([
    expect.stringContaining('does not define'),
    expect.stringContaining('server of its own'),
  ]);
  expect(elsewhere.requests).toEqual([]);
});

test("a document on another host is fetched without the service's credentials", async () => {
  const source = { document_url: `${elsewhere.url}/doc`, base_url: service.url, headers: { Authorization: KEY } };
  expect((await discover('api', { kind: 'openapi', ...source })).methods).toHaveLength(2);
  expect(elsewhere.requests.pop().headers.authorization).toBeUndefined();
});

test('a document in which every schema leads to every other is still checked', async () => {
  const ref = (n) => ({ $ref: `#/components/schemas/S${n % 1000}` });
  const schemas = Object.fromEntries(
    Array.from({ length: 1000 }, (_, n) => [`S${n}`, { type: 'object', properties: { next: ref(n + 1) } }]),
  );
  const post = { requestBody: { content: { 'application/json': { schema: ref(0) } } } };
  const { prepare } = await connect({ paths: { '/x': { post } }, components: { schemas } });
  expect(() => prepare('post_x', { body: { next: { next: 1 } } })).toThrow('body.next.next must be object');
});

test('a pattern that backtracks without end cannot stall the host', async () => {
  const { prepare } = await connect(things([{ name: 'q', in: 'query', schema: { ...text, pattern: '^(a+)+$' } }]));
  expect(() => prepare('get', { id: '1', q: `${'a'.repeat(60)}!` })).toThrow('too long or too deep');
  expect(() => prepare('get', { id: '1', q: 'b' })).toThrow('q must match ^(a+)+$');
});

test.each([
  ['swagger: "2.0"', 'Swagger 2'],
  ['{"openapi": ', 'cannot be read as JSON or YAML'],
  ['openapi: 3.0.0\npaths: &a\n  /x: *a', 'cannot be read as JSON or YAML'],
  ['<html>', 'not an OpenAPI 3 document'],
  ['openapi: 3.1.0', 'offers nothing'],
])('the document %j is refused', async (document, message) => {
  await expect(connect(document)).rejects.toThrow(message);
});

test("keeps the start of a document's description, without credentials", async () => {
  const { connector } = await connect(things([], { info: { description: `Use ${KEY}. ${'x'.repeat(9000)}` } }));
  expect(connector.instructions).toBe('Use [hidden]. '.padEnd(4000, 'x'));
});
