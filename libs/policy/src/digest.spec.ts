import { createHash } from 'node:crypto';
import { digestOf } from './index.js';

test('a digest is the SHA-256 of canonical JSON, without undefined fields', () => {
  const expected = createHash('sha256').update('{"a":[1,{"x":"é\\\\🙂","y":null}],"b":2}').digest('hex');
  expect(digestOf({ b: 2, c: undefined, a: [1, { y: null, x: 'é\\🙂' }] })).toBe(expected);
});

test('lone surrogates, NUL and their look-alikes all differ, as values and as keys', () => {
  const texts = [
    '',
    '\0',
    '\0\0',
    '\x000000',
    '\\u0000',
    '\ud83d',
    '\ud83e',
    '\ude42',
    '🙂',
    '\ufffd',
    '\\ud83d',
    '\0d83d',
    '\\\ud83d',
  ];
  const digests = texts.flatMap((text) => [digestOf(text), digestOf({ [text]: 1 })]);
  expect(new Set(digests).size).toBe(texts.length * 2);
});
