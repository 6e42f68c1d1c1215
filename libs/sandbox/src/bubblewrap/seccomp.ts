import { constants } from 'node:os';
import { HarnessError } from '@harness/contracts';
import { DENIED_CALLS, FILTERED_CALLS, LAST_KNOWN_CALL, type Numbers } from './system-calls.js';

/** Classic BPF. A jump counts the instructions to skip. */
type Instruction = [code: number, if_true: number, if_false: number, operand: number];

const ARCHITECTURES: Partial<Record<string, { audit: number; column: 0 | 1 }>> = {
  x64: { audit: 0xc000_003e, column: 0 },
  arm64: { audit: 0xc000_00b7, column: 1 },
};

const [LOAD, EQUALS, ABOVE, HAS_BITS, RETURN] = [0x20, 0x15, 0x25, 0x45, 0x06];
const ALLOW = 0x7fff_0000;
const KILL = 0x8000_0000;
const REFUSE = 0x5_0000 + constants.errno.EPERM;
/** Makes a C library fall back on an older call. */
const UNKNOWN = 0x5_0000 + constants.errno.ENOSYS;

/** CLONE_NEWNS, NEWCGROUP, NEWUTS, NEWIPC, NEWUSER, NEWPID and NEWNET. */
const NEW_NAMESPACES = 0x7e02_0000;
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
const [AF_ALG, AF_VSOCK] = [38, 40];
/** Linux, 32-bit Linux, each with an old version number, and the query. */
const PERSONALITIES = [0, 0x8, 0x2_0000, 0x2_0008, 0xffff_ffff];

const load = (offset: number): Instruction => [LOAD, 0, 0, offset];
const answer = (verdict: number): Instruction => [RETURN, 0, 0, verdict];
const when = (test: number, operand: number, then: Instruction[]): Instruction[] => [
  [test, 0, then.length, operand],
  ...then,
];

/** Judges the low half of an argument, which is all that the kernel reads of these. */
function byArgument(index: number, test: number, values: number[], match = REFUSE, otherwise = ALLOW): Instruction[] {
  return [load(16 + 8 * index), ...values.flatMap((value) => when(test, value, [answer(match)])), answer(otherwise)];
}

/** The filter for `bwrap --seccomp`. It denies what a container engine denies to a process with no capabilities. */
export function seccompProgram(arch: string): Buffer {
  const target = ARCHITECTURES[arch];
  if (!target) throw new HarnessError('sandbox_failed', `Sandboxes need an x64 or arm64 machine, and this is ${arch}.`);
  const on = (numbers: Numbers, then: Instruction[]): Instruction[] => {
    const number = numbers[target.column];
    return number === undefined ? [] : when(EQUALS, number, then);
  };
  const { clone, clone3, unshare, ioctl, socket, personality } = FILTERED_CALLS;
  const program: Instruction[] = [
    // Another ABI numbers its calls differently. Those of x32 are all above the last known one.
    load(4),
    [EQUALS, 1, 0, target.audit],
    answer(KILL),
    load(0),
    ...when(ABOVE, LAST_KNOWN_CALL, [answer(UNKNOWN)]),
    ...on(ioctl, byArgument(1, EQUALS, [TIOCSTI, TIOCLINUX])),
    ...on(socket, byArgument(0, EQUALS, [AF_ALG, AF_VSOCK])),
    ...on(personality, byArgument(0, EQUALS, PERSONALITIES, ALLOW, REFUSE)),
    ...[clone, unshare].flatMap((call) => on(call, byArgument(0, HAS_BITS, [NEW_NAMESPACES]))),
    // Its flags are behind a pointer, which a filter cannot follow.
    ...on(clone3, [answer(UNKNOWN)]),
    ...Object.values(DENIED_CALLS).flatMap((call) => on(call, [answer(REFUSE)])),
    answer(ALLOW),
  ];

  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, if_true, if_false, operand], at) => {
    bytes.set([code, 0, if_true, if_false], at * 8);
    bytes.writeUInt32LE(operand, at * 8 + 4);
  });
  return bytes;
}
