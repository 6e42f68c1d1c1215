import { createClient, type Client } from '@harness/client';
import { atTerminal } from '../terminal.js';
import { hostAccess, type Purpose } from './host-access.js';
import { nodeTransport } from './node-transport.js';

export function connect(purpose: Purpose = 'routine'): Client {
  const { url, headers } = hostAccess(purpose, process.env, purpose !== 'routine' && atTerminal());
  return createClient(nodeTransport(url, headers));
}
