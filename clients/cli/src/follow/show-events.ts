import { Transcript, type Client } from '@harness/client';
import type { TimelineEvent } from '@harness/contracts';
import type { Command } from 'commander';
import { print, wantsJson } from '../output.js';
import { isActive, sessionText } from '../text/session.js';
import { StoryPrinter } from './story-printer.js';
import { watchUntil } from './watch-until.js';

/** Reads from the stream, where events come whole, and not from the pages, which cut long ones. */
export async function showEvents(
  command: Command,
  client: Client,
  { session: id, after, follow }: { session: string; after?: number; follow?: boolean },
): Promise<void> {
  const json = wantsJson(command);
  const { lane } = await client.get_session({ session: id, lines: 0 });
  const transcript = new Transcript(after, lane);
  const printer = json ? undefined : new StoryPrinter((text) => process.stdout.write(text), lane, true);
  const events: TimelineEvent[] = [];
  const session = await watchUntil(client, id, transcript, {
    onFrame(frame) {
      if (json && frame.kind === 'event' && transcript.holds(frame.event.lane)) events.push(frame.event);
      for (const entry of transcript.apply(frame)) printer?.show(entry);
    },
    onNotice: (text) => printer?.line(text),
    isDone: (latest) => !follow || !isActive(latest),
  });
  printer?.endLine();
  print(command, { events, next_after: transcript.seq, more: false }, () =>
    session ? `\n${sessionText({ ...session, error: undefined })}` : '',
  );
}
