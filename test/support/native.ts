import type { Input } from '@harness/contracts';
import { eventually } from './eventually.js';
import type { TestHost } from './host.js';
import type { Answer } from './scripted-model/index.js';

/** The model's reply that runs this program. */
export function program(code: string): Answer {
  return { calls: [{ name: 'execute', input: { code } }] };
}

export function exec(host: TestHost, code: string, options: Partial<Input<'exec_program'>> = {}) {
  return host.api.exec_program({ code, wait_seconds: 100, ...options });
}

/** Waits until the session has `count` requests in the inbox, and gives them. */
export async function pendingOf(host: TestHost, session: string, count = 1) {
  const list = async () => (await host.api.list_approvals({})).approvals.filter((each) => each.session === session);
  await eventually(async () => (await list()).length === count);
  return list();
}

/** Waits until the session's turn is over, through any wait for a person that is already answered. */
export async function finished(host: TestHost, session: string) {
  const look = () => host.api.get_session({ session, wait_seconds: 100 });
  await eventually(async () => !['queued', 'running', 'waiting'].includes((await look()).status));
  return look();
}
