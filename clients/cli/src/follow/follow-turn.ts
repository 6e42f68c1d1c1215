import { Transcript, visibleLine, type Client } from '@harness/client';
import { failureOf, type Session, type TurnOutcome } from '@harness/contracts';
import type { Command } from 'commander';
import { EXIT, EXIT_BY_OUTCOME } from '../exit-codes.js';
import { print, wantsJson } from '../output.js';
import { atTerminal } from '../terminal.js';
import { failureText } from '../text/failure.js';
import { isActive, sessionText } from '../text/session.js';
import { paint, shortId } from '../text/style.js';
import { ApprovalDesk } from './approval-desk.js';
import { StoryPrinter } from './story-printer.js';
import { watchUntil } from './watch-until.js';

/** For a turn that never began, because the session came to rest first. */
const OUTCOME_BY_STATUS: Partial<Record<Session['status'], TurnOutcome>> = { failed: 'failed', interrupted: 'unknown' };

/** Shows the turn that `sent` names until it ends, then the session, and sets the exit code. */
export async function followTurn(command: Command, client: Client, sent: Session, after: number): Promise<void> {
  const { session: id, turn = '' } = sent;
  const json = wantsJson(command);
  const transcript = new Transcript(after, sent.lane);
  const printer = new StoryPrinter((text) => json || process.stdout.write(text), sent.lane, false);
  const leave = new AbortController();
  let cancelling = false;

  const interrupt = (): void => {
    // Cancelling ends whichever turn is at work, and that may be someone else's.
    const behindAnother = transcript.working.size > 0 && !transcript.working.has(turn);
    if (cancelling || behindAnother) return leave.abort();
    cancelling = true;
    void desk?.close();
    printer.line('Cancelling the turn. Press Ctrl-C again to leave without waiting.');
    client.cancel_turn({ session: id }).catch((error: unknown) => printer.line(failureText(failureOf(error))));
  };
  const desk = atTerminal() && !json ? new ApprovalDesk(client, printer, transcript.pending, interrupt) : undefined;

  let told: string | undefined;
  /** Says why nothing moves: where to answer a request, or what the session is queued behind. */
  const explainWait = ({ status, waiting, note }: Session): void => {
    const why = waiting ? `Waiting for a person to answer in the inbox: ${waiting.url}` : status === 'queued' && note;
    if (!why || why === told || (waiting && desk)) return;
    told = why;
    if (json && waiting) process.stderr.write(`${visibleLine(why)}\n`);
    printer.line(paint('dim', visibleLine(why)));
  };

  const place = sent.folder ?? (sent.parent ? `its own draft, under ${shortId(sent.parent)}` : 'an empty draft');
  printer.line(paint('dim', visibleLine(`Session ${shortId(id)}: ${sent.agent} on ${place}`)));
  let begun = false;
  process.on('SIGINT', interrupt);
  const last = await watchUntil(client, id, transcript, {
    leave: leave.signal,
    onFrame(frame) {
      const later = transcript.endOf(turn) !== undefined;
      for (const entry of transcript.apply(frame)) {
        if (entry.kind === 'prompt' && entry.lane === sent.lane) begun ||= entry.turn === turn;
        else if (begun && !later && entry.kind !== 'proposal') printer.show(entry);
      }
    },
    onNotice: (text) => printer.line(text),
    isDone(session) {
      if (transcript.endOf(turn) || !isActive(session)) return true;
      desk?.update();
      explainWait(session);
      return false;
    },
  }).finally(async () => {
    process.off('SIGINT', interrupt);
    await desk?.close();
    printer.endLine();
  });

  const session = { ...(last ?? sent), turn };
  const end = transcript.endOf(turn);
  print(command, session, () => `\n${sessionText({ ...session, error: end?.error ?? session.error })}`);
  process.exitCode = EXIT_BY_OUTCOME[end?.outcome ?? OUTCOME_BY_STATUS[session.status] ?? 'cancelled'];
  // The request to cancel may still be waiting for its answer.
  if (leave.signal.aborted) process.stdout.write('', () => process.exit(EXIT.cancelled));
}
