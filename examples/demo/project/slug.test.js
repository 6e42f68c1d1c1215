import assert from 'node:assert';
import { slug } from './slug.js';

assert.equal(slug('Hello, big World!'), 'hello-big-world');
console.log('The test passes.');
