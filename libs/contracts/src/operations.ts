import { z } from 'zod';
import { approval, askPolicy } from './approvals.js';
import { connectorSource, connectorSummary } from './connectors.js';
import { libraryEntry, libraryName } from './library.js';
import { personalFiles, personalSource } from './personal.js';
import { proposal } from './proposals.js';
import { readiness } from './readiness.js';
import type { OperationName } from './routes.js';
import { budget, session, spend } from './sessions.js';
import { timelineEvent } from './timeline.js';
import { provider, role } from './values.js';

export const MAX_MESSAGE_CHARS = 100_000;

const name = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, 'must be 1 to 200 printable characters');
const message = z
  .string()
  .max(MAX_MESSAGE_CHARS, `must be at most ${MAX_MESSAGE_CHARS} characters; put longer text in a file in the folder`);
const digest = name.describe("The proposal's digest.");
const write = {
  request_id: name.optional().describe('Any unique text. Repeating it returns the first result and does nothing more.'),
};
const ofSession = { session: name.describe("The session's id, or a unique prefix of it.") };
const waitSeconds = z.number().min(0).max(120).describe('How long to wait for an answer or a question.');

export const workspace = z
  .enum(['copy', 'empty'])
  .describe('A copy of your files as they are now, or an empty directory.');
export type Workspace = z.infer<typeof workspace>;

/** What a parent asks of a sub-agent. */
export const delegation = z.strictObject({
  task: message.describe('What it should do. It sees this and its directory, and nothing of your conversation.'),
  agent: name.optional().describe("claude-code, claude-acp, codex, gemini-acp or native. Default: the host's."),
  profile: name
    .optional()
    .describe('delegate (default: files only), builder (files and commands), tester, reviewer or explorer.'),
  model: name.optional().describe("PROVIDER/MODEL. Default: the host's."),
  budget: budget.optional(),
});
export type Delegation = z.infer<typeof delegation>;

const newSession = z.strictObject({
  task: message.describe('What the agent should do. It sees this and the folder, and nothing else.'),
  folder: z.string().max(4096).optional().describe("The project's absolute path. The agent works on a private copy."),
  agent: name.optional().describe('The runtime. Default: claude-acp.'),
  profile: name.optional().describe('builder (default), tester, reviewer, explorer or delegate.'),
  model: name.optional().describe('PROVIDER/MODEL, such as anthropic/claude-sonnet-4-6.'),
  budget: budget.optional(),
  unattended: z.boolean().optional().describe('Refuse whatever would need a person, and never wait for one.'),
  ask: askPolicy.optional().describe('"programs" has the user approve every command and edit.'),
  ...write,
});

/** `run_task` is `start_session`, then `get_session`. */
export const runTaskInput = newSession.extend({ wait_seconds: waitSeconds.default(30) });

const proposalCommand = {
  input: z.strictObject({ ...ofSession, digest: digest.optional(), ...write }),
  output: z.object({ session: z.string(), folder: z.string().optional(), proposal }),
};
const ofApproval = { approval: name, digest: name.optional(), ...write };
const inProject = z
  .string()
  .max(4096)
  .regex(/^\/[^\0]*$/, 'must be an absolute path');
const token = z.object({ id: z.string(), name: z.string(), role, created_at: z.string() });

export const operations = {
  start_session: { input: newSession, output: session },
  exec_program: {
    input: newSession.pick({ folder: true, profile: true, unattended: true, ask: true, request_id: true }).extend({
      code: message.describe('TypeScript, with top-level await and return.'),
      wait_seconds: waitSeconds.default(30),
    }),
    output: session
      .pick({ session: true, status: true, error: true, waiting: true, proposal: true })
      .extend({ result: z.unknown(), logs: z.array(z.string()) }),
  },
  list_sessions: {
    input: z.strictObject({
      all: z.boolean().default(false).describe("Include stopped sessions and sub-agents' sessions."),
      cursor: name.optional(),
    }),
    output: z.object({ sessions: z.array(session), next_cursor: z.string().nullable() }),
  },
  get_session: {
    input: z.strictObject({
      ...ofSession,
      wait_seconds: waitSeconds.default(0),
      lines: z.number().int().min(0).max(200).default(20).describe('How many lines of progress to return.'),
    }),
    output: session,
  },
  send_message: {
    input: z.strictObject({
      ...ofSession,
      text: message,
      interrupt: z.boolean().default(false).describe('Cancel the current turn and go first.'),
      ...write,
    }),
    output: session,
  },
  cancel_turn: { input: z.strictObject({ ...ofSession, ...write }), output: session },
  stop_session: { input: z.strictObject({ ...ofSession, ...write }), output: session },
  read_events: {
    input: z.strictObject({
      ...ofSession,
      after: z.int32().min(0).default(0).describe('Return the events after this seq.'),
      limit: z.number().int().min(1).max(1000).default(50),
      offset: z
        .int32()
        .min(0)
        .optional()
        .describe('For an event marked `cut`: set `after` to its seq less one, and read its JSON from this byte on.'),
    }),
    output: z.object({
      events: z.array(timelineEvent),
      next_after: z.number(),
      more: z.boolean(),
      /** A piece of one event's whole data, when `offset` was given. */
      part: z.object({ seq: z.number(), text: z.string(), next_offset: z.number().nullable() }).optional(),
    }),
  },
  read_proposal: {
    input: z.strictObject({ ...ofSession, cursor: name.optional() }),
    output: z.object({ session: z.string(), proposal, patch: z.string(), next_cursor: z.string().nullable() }),
  },
  request_apply: { input: z.strictObject({ ...ofSession, digest, ...write }), output: session },
  get_spend: {
    input: z.strictObject({}),
    output: z.object({
      /** Newest first. A day is a UTC day. */
      days: z.array(spend.extend({ day: z.string(), max_cost_usd: z.number() })),
      sessions: z.array(spend.extend({ session: z.string(), title: z.string(), max_cost_usd: z.number() })),
    }),
  },
  get_readiness: { input: z.strictObject({}), output: readiness },
  apply_proposal: proposalCommand,
  reject_proposal: proposalCommand,
  revert_proposal: proposalCommand,
  reconcile: {
    input: z.strictObject({ ...ofSession, run_id: name, abandon: z.boolean().default(false), ...write }),
    output: session,
  },
  inspect: {
    input: z.strictObject({ id: name }),
    output: z.object({
      kind: z.enum(['session', 'run', 'approval', 'request']),
      id: z.string(),
      /** What the record shows, and what it leaves unknown, a sentence each. */
      findings: z.array(z.string()),
      /** The command that moves it on, if it needs one. */
      next_step: z.string().optional(),
      session: session.optional(),
      runs: z.array(z.record(z.string(), z.unknown())),
      approvals: z.array(approval),
    }),
  },
  list_approvals: {
    input: z.strictObject({ all: z.boolean().default(false).describe('Include the latest past decisions.') }),
    output: z.object({ approvals: z.array(approval) }),
  },
  approve: {
    input: z.strictObject({
      ...ofApproval,
      amount: z.number().positive().max(1e6).optional().describe("What to add to a budget, in its limit's unit."),
    }),
    output: approval,
  },
  deny: { input: z.strictObject({ ...ofApproval, reason: z.string().max(4000).optional() }), output: approval },
  set_key: {
    input: z.strictObject({ provider, key: z.string().max(4096), ...write }),
    output: z.object({ provider, stored: z.boolean() }),
  },
  remove_key: { input: z.strictObject({ provider, ...write }), output: z.object({ provider, stored: z.boolean() }) },
  import_personal: {
    input: z.strictObject({
      source: personalSource,
      files: personalFiles.describe('They replace the earlier import.'),
      ...write,
    }),
    output: z.object({ source: personalSource, files: z.number() }),
  },
  add_connector: {
    input: z.strictObject({ name, source: connectorSource, replace: z.boolean().default(false), ...write }),
    output: connectorSummary,
  },
  list_connectors: { input: z.strictObject({}), output: z.object({ connectors: z.array(connectorSummary) }) },
  search_connectors: {
    input: z.strictObject({ query: z.string().max(500).default('') }),
    output: z.object({ text: z.string() }),
  },
  remove_connector: { input: z.strictObject({ name, ...write }), output: connectorSummary },
  list_library: {
    input: z.strictObject({
      name: libraryName.optional().describe('Give this entry alone, with its versions and its text.'),
      folder: inProject.optional().describe('The absolute path of a folder of one project. Default: every project.'),
      version: z.number().int().min(1).optional().describe('With `name`: whose text to give. Default: the latest.'),
    }),
    output: z.object({ entries: z.array(libraryEntry), more: z.boolean().optional() }),
  },
  forget_library_entry: {
    input: z.strictObject({ name: libraryName, folder: inProject, ...write }),
    output: libraryEntry,
  },
  create_token: {
    input: z.strictObject({ role, name: name.optional(), ...write }),
    output: token.extend({ token: z.string() }),
  },
  list_tokens: { input: z.strictObject({}), output: z.object({ tokens: z.array(token) }) },
  revoke_token: { input: z.strictObject({ id: name, ...write }), output: token },
  create_sign_in: { input: z.strictObject(write), output: z.object({ url: z.string() }) },
} satisfies Record<OperationName, { input: z.ZodObject; output: z.ZodType }>;

/** The answer of each turn of a session that runs programs with no model, as JSON. */
export type ExecReport = Pick<Output<'exec_program'>, 'result' | 'logs' | 'error'>;

/** As a caller gives it. */
export type Input<Name extends OperationName> = z.input<(typeof operations)[Name]['input']>;
/** With its defaults filled in. */
export type Arguments<Name extends OperationName> = z.output<(typeof operations)[Name]['input']>;
export type Output<Name extends OperationName> = z.output<(typeof operations)[Name]['output']>;
