import type { WireFormat } from '../format.js';
import { admit, MAX_REQUEST_BYTES } from './admit.js';
import { error, readError, streamError } from './errors.js';
import { headers } from './headers.js';
import { meter } from './meter.js';

/** The Anthropic Messages API. */
export const anthropic: WireFormat = {
  max_request_bytes: MAX_REQUEST_BYTES,
  admit,
  headers,
  error,
  streamError,
  readError,
  meter,
};
