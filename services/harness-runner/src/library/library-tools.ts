import { HarnessError, LIBRARY_LIMITS, libraryEntry, libraryName } from '@harness/contracts';
import { Dispatcher, EventStore } from '@harness/event-store';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { conversations, type ConversationEvent, type Program } from '../native/conversation.aggregate.js';
import { programId } from '../native/memory.js';
import { defineTool, type HostTool } from '../tools/host-tool.js';
import { ToolSources } from '../tools/tool-sources.js';
import { LibraryService } from './library.service.js';

const name = libraryName;
const description = z.string().trim().min(1).max(LIBRARY_LIMITS.description_chars).describe('What search will match.');
const saved = z.object({ name: z.string(), version: z.number() });
const listed = libraryEntry.pick({ name: true, kind: true, description: true, version: true, uses: true });

/** A program's `library`. A session with no folder has no project, and so none. */
@Injectable()
export class LibraryTools {
  constructor(
    private readonly library: LibraryService,
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    sources: ToolSources,
  ) {
    sources.add({
      toolsFor: ({ external, run }) =>
        external || run.spec.folder === undefined ? [] : [...this.readers(), ...this.writers(run.session)],
    });
  }

  private readers(): HostTool[] {
    const { library } = this;
    return [
      defineTool({
        name: 'library_list',
        path: 'library.list',
        kind: 'read',
        effect: 'read_only',
        description: 'Lists the notes and snippets that earlier sessions kept of this project.',
        input: {},
        output: z.array(listed),
        plan: async (_, { top }) => ({ execute: async () => z.array(listed).parse(await library.list(top)) }),
      }),
      defineTool({
        name: 'library_read',
        path: 'library.read',
        parameters: ['name'],
        kind: 'read',
        effect: 'read_only',
        description:
          "Reads a note's text or a snippet's code from the project's library, by default its latest version.",
        input: { name, version: z.number().int().min(1).optional() },
        output: listed.pick({ kind: true, description: true, version: true }).extend({ text: z.string() }),
        plan: async ({ name, version }, { top }) => ({
          execute: () => library.open(top, name, { version, counted: 'note' }),
        }),
      }),
    ];
  }

  private writers(session: string): HostTool[] {
    const { library } = this;
    return [
      defineTool({
        name: 'library_note',
        path: 'library.note',
        parameters: ['name', 'text'],
        kind: 'edit',
        effect: 'idempotent',
        description:
          'Saves what you learned of this project as a note for later sessions. A known name gets a new version.',
        input: {
          name,
          text: z.string().trim().min(1).max(LIBRARY_LIMITS.text_chars),
          description: description.optional(),
        },
        output: saved,
        plan: async (
          { name, text, description = text.slice(0, LIBRARY_LIMITS.description_chars) },
          { top: project },
        ) => ({
          execute: ({ turn, idempotency_key }) =>
            library.save(
              { project, name, kind: 'note', description, origin: { session, turn } },
              text,
              idempotency_key,
            ),
        }),
      }),
      defineTool({
        name: 'library_promote',
        path: 'library.promote',
        parameters: ['name', 'description'],
        kind: 'edit',
        effect: 'idempotent',
        description:
          'Saves an earlier program that succeeded as a snippet for later sessions: by default the one just before this. ' +
          'codemode.run(name, input) runs it. If it declares `const input = …`, that is the default of its argument. It should need no other variable of this session.',
        input: {
          name,
          description,
          back: z.number().int().min(1).default(1).describe('How many programs ago it ran.'),
        },
        output: saved,
        plan: async ({ name, description, back }, { top: project }) => {
          const { number, code } = await this.succeeded(session, back);
          return {
            input: { name, description, code },
            execute({ turn, idempotency_key }) {
              const origin = { session, turn, program: programId(session, number) };
              return library.save({ project, name, kind: 'snippet', description, origin }, code, idempotency_key);
            },
          };
        },
      }),
    ];
  }

  /** The code comes from the record, so a program cannot pass off other text as having run. */
  private async succeeded(session: string, back: number): Promise<Program> {
    const number = ((await this.dispatcher.read(conversations, session)).program?.number ?? 1) - back;
    const events = (await this.store.readStream(
      `${conversations.name}-${session}`,
      0,
    )) as unknown as ConversationEvent[];
    let program: Program | undefined;
    for (const { type, data } of events) {
      if (type === 'program.started') program = data;
      if (type === 'program.ended' && program?.number === number && data.report.ok) return program;
    }
    const cause = number < 1 ? 'There is no such earlier program' : 'That program has not succeeded';
    throw new HarnessError('invalid_input', `${cause}. Run the code first, and promote it from the next program.`);
  }
}
