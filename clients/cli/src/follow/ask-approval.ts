import { isCancel, select, text } from '@clack/prompts';
import { inUnitOf, type Client } from '@harness/client';
import type { Approval } from '@harness/contracts';
import { screen } from '../terminal.js';
import { approvalText } from '../text/approval.js';

const QUIET_MS = 500;
const CTRL_C = 0x03;

/** Throws away keys until none has come for a while: they were meant for something else. False on Ctrl-C. */
function discardTypeAhead(signal: AbortSignal): Promise<boolean> {
  const { stdin } = process;
  return new Promise((resolve) => {
    const finish = (goOn: boolean): void => {
      clearTimeout(quiet);
      stdin.off('data', onKeys).setRawMode(false).pause();
      resolve(goOn);
    };
    const quiet = setTimeout(() => finish(true), QUIET_MS);
    const onKeys = (keys: Buffer): void => {
      if (keys.includes(CTRL_C) || signal.aborted) finish(false);
      else quiet.refresh();
    };
    stdin.setRawMode(true).on('data', onKeys).resume();
  });
}

/**
 * Shows a request and sends the person's answer. `signal` takes the question away.
 * Returns false if there was no answer, because of `signal` or because the person broke off.
 */
export async function askApproval(client: Client, approval: Approval, signal: AbortSignal): Promise<boolean> {
  const { id, digest, operation } = approval;
  const common = { output: screen(), signal };
  common.output.write(`\n${await approvalText(client, approval)}\n`);
  if (!(await discardTypeAhead(signal)) || signal.aborted) return false;

  const approve = operation.kind === 'budget' ? `Add ${inUnitOf(operation.limit, operation.increase)}` : 'Approve once';
  const options = [
    { value: true, label: approve },
    { value: false, label: 'Refuse' },
  ];
  // A stray Enter must not approve.
  const approved = await select({ ...common, message: 'Allow this?', options, initialValue: false });
  if (isCancel(approved)) return false;
  if (approved) {
    await client.approve({ approval: id, digest });
    return true;
  }
  const reason = await text({ ...common, message: 'What should the agent be told?', placeholder: 'Optional' });
  if (isCancel(reason)) return false;
  await client.deny({ approval: id, digest, reason: reason.trim() || undefined });
  return true;
}
