import { toolKind, type Profile } from '@harness/contracts';
import { z } from 'zod';
import { PLACEHOLDERS, unknownPlaceholders } from './placeholders.js';

export const architecture = z.enum(['linux-x64', 'linux-arm64']);
export type Architecture = z.infer<typeof architecture>;
export const HOST_ARCHITECTURE = `linux-${process.arch}` as Architecture;

/** Safe in a header, a URL's path and a quoted string of any settings file. */
export const modelName = z.string().regex(/^\w[\w.:/@+[\]-]{0,199}$/, 'Use letters, digits and . : / @ + [ ] - _');

const name = z.string().regex(/^[a-z0-9][a-z0-9._@-]{0,63}$/, 'Use at most 64 lower-case letters, digits and . _ @ -');
const packageName = z.string().regex(/^(@\w[\w.-]*\/)?\w[\w.-]*$/, 'Give the name of an npm package');
const bundlePath = z
  .string()
  .regex(/^node_modules\/(?!(.*\/)?\.\.(\/|$))[^\0]+$/, 'Give a path in the bundle, as node_modules/PACKAGE/FILE');
const template = z
  .string()
  .refine(
    (text) => unknownPlaceholders(text).length === 0,
    `The placeholders are ${PLACEHOLDERS.map((known) => `{{${known}}}`).join(', ')}`,
  );

/** An agent program at an exact version. docs/runtimes.md describes each field for those who write a registry. */
export const runtimeSchema = z
  .strictObject({
    id: name.refine((id) => id !== 'native', "That name belongs to the host's own agent"),
    package: packageName,
    version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/, 'Give an exact version, such as 1.2.3'),
    /** A folder with package.json and package-lock.json, absolute or in deploy/runtimes. Default: made by prepare. */
    lock: z.string().min(1).optional(),
    /** Of the whole bundle. Default: what prepare found. */
    digest: z
      .string()
      .regex(/^sha256:[0-9a-f]{64}$/, 'Give the digest that `harness config` prints')
      .optional(),
    install_on_first_use: z.boolean().default(false),
    /** Optional packages of the lock, of which one must install: npm skips a failed one in silence. */
    native_packages: z.array(packageName).default([]),

    driver: z.enum(['acp', 'codex', 'claude-code']).default('acp'),
    /** What an ACP agent needs beyond the protocol. */
    dialect: name.default('generic'),
    /** The format in which it calls the model. */
    wire: z.enum(['anthropic', 'openai', 'gemini']),

    /** The script that Node runs. */
    entry: bundlePath.optional(),
    /** The program to run in place of a script. */
    binary: z.partialRecord(architecture, bundlePath).optional(),
    args: z.array(template).default([]),
    env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), template).default({}),
    /** Content by path, written in the sandbox before each start. */
    files: z.record(template, template).default({}),
    /** The agent's own tools that a profile can grant, by the names that the model sees. */
    tools: z.record(z.string().min(1), toolKind),
    /** Present if its driver can give it the host's file tools in place of its own. */
    host_tools: z
      .strictObject({
        /** What it puts before their names. */
        prefix: z.string().default(''),
        /** Those of its own tools that stay. */
        beside: z.array(z.string()).default([]),
      })
      .optional(),

    /** The only model that it may use, as `PROVIDER/MODEL`. Default: the task chooses. */
    backend_model: modelName.regex(/.\/./, 'Write it as PROVIDER/MODEL').optional(),
    /** The model name that the agent is told. Default: the backend model's own. */
    wire_alias: modelName.optional(),
    /** What the proxy lets one run use in all. */
    bounds: z
      .strictObject({
        max_requests: z.int().positive().default(10_000),
        max_output_tokens: z.int().positive().default(10_000_000),
      })
      .prefault({}),
  })
  .refine(({ entry, binary }) => (entry === undefined) !== (binary === undefined), 'Give either entry or binary');

export type Runtime = z.output<typeof runtimeSchema>;
/** A runtime as it is written, before the defaults. */
export type RuntimeEntry = z.input<typeof runtimeSchema>;

/** Those of the agent's own tools that the model may be offered. */
export function toolNames(runtime: Runtime, profile: Profile): string[] {
  const granted = Object.entries(runtime.tools).flatMap(([tool, kind]) => (profile.tools.includes(kind) ? tool : []));
  return profile.host_files ? granted.filter((tool) => runtime.host_tools?.beside.includes(tool)) : granted;
}

/** The model name that the agent is told when it works with `PROVIDER/MODEL`. */
export function wireAlias(runtime: Runtime, model: string): string {
  return runtime.wire_alias ?? model.slice(model.indexOf('/') + 1);
}
