import { z } from 'zod';
import { isCredentialPath } from './credential-paths.js';
import { routes } from './routes.js';

/** For one import. Its request is larger than its files, which go as base64. */
export const PERSONAL_LIMITS = { files: 2000, bytes: 20e6, request_bytes: routes.import_personal.max_body_bytes };

const PART = String.raw`[^./\p{Cc}][^/\p{Cc}]{0,79}`;
/** Laid out as in a project, so that an agent finds both the same way. No settings file fits. */
const PATH = new RegExp(
  String.raw`^((AGENTS|CLAUDE)\.md|\.(agents|claude|codex)/skills(/${PART}){2,10}|\.(claude/commands|codex/prompts)(/${PART}){1,10}\.md)$`,
  'u',
);

export const personalSource = z.enum(['claude-code', 'codex']);
export type PersonalSource = z.infer<typeof personalSource>;

export const personalPath = z
  .string()
  .regex(PATH, 'must be an instructions file, or lie in a folder of skills or commands')
  .refine((path) => !isCredentialPath(path), 'may hold credentials');

const personalFile = z.strictObject({
  path: personalPath,
  content_base64: z.base64(),
  executable: z.boolean().default(false),
});
export type PersonalFile = z.infer<typeof personalFile>;

function collide(files: PersonalFile[]): boolean {
  const paths = files.map(({ path }) => `${path.toLowerCase()}/`).toSorted();
  return paths.some((path, at) => paths[at + 1]?.startsWith(path));
}

export const personalFiles = z
  .array(personalFile)
  .max(PERSONAL_LIMITS.files)
  .refine((files) => !collide(files), 'two files have one path, or one lies inside another');
