import { HarnessError, oneLine, visible, type Profile } from '@harness/contracts';

const BUILT_IN: Profile[] = [
  {
    name: 'builder',
    instructions:
      'Make the change that the task asks for, and check it by running the code or its tests. ' +
      'End by saying what you changed, how you checked it and what is left.',
    tools: ['read', 'edit', 'delete', 'command', 'connector', 'other'],
  },
  {
    name: 'tester',
    instructions:
      'Test the code. Run its tests, and add tests where the task calls for them, but leave the code under test as it is. ' +
      'Report each failure with the command that shows it.',
    tools: ['read', 'edit', 'command', 'connector', 'other'],
  },
  {
    name: 'reviewer',
    instructions:
      'Review the code. You can read files, but cannot change them or run commands. ' +
      'Report each fault with its file, line and effect, the most serious first.',
    tools: ['read'],
  },
  {
    name: 'explorer',
    instructions:
      'Answer the question from the code. You can read files, but cannot change them or run commands. ' +
      'Name the files and lines that your answer rests on.',
    tools: ['read'],
  },
  {
    name: 'delegate',
    instructions:
      'Do the task by reading and writing files. You cannot run commands. ' +
      'End by saying what you changed, and what should be run to check it.',
    tools: ['read', 'edit', 'delete'],
    host_files: true,
  },
  {
    name: 'connectors',
    instructions: "Do the task through the user's connectors. You cannot read files or run commands.",
    tools: ['connector'],
  },
];

/** Throws `unknown_profile`. */
export function findProfile(name: string): Profile {
  const profile = BUILT_IN.find((candidate) => candidate.name === name);
  if (profile) return structuredClone(profile);
  const names = BUILT_IN.map((candidate) => candidate.name).join(', ');
  throw new HarnessError(
    'unknown_profile',
    `No profile is named "${oneLine(visible(name), 80)}". Use one of: ${names}.`,
  );
}

/** Whether `profile` can do nothing that `bound` cannot, nor do it with fewer questions. */
function isWithin(profile: Profile, bound: Profile): boolean {
  const asksAsMuch = !bound.host_files || profile.host_files || profile.tools.every((kind) => kind === 'read');
  return asksAsMuch && profile.tools.every((kind) => bound.tools.includes(kind));
}

/** A sub-agent's profile: the named one, or `delegate`, or its parent's own where that grants less. */
export function childProfile(parent: Profile, name: string | undefined): Profile {
  const profile = findProfile(name ?? 'delegate');
  if (isWithin(profile, parent)) return profile;
  if (name === undefined) return parent;
  const allowed = BUILT_IN.filter((candidate) => isWithin(candidate, parent)).map((candidate) => candidate.name);
  const cause = `The profile "${profile.name}" allows more than your own, "${parent.name}".`;
  throw new HarnessError('forbidden', `${cause} Use one of: ${allowed.join(', ')}.`);
}
