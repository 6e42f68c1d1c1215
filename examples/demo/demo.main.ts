import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { loadSettings, packagePath } from '@harness/platform';
import { findRuntime, prepareRuntime } from '@harness/runtimes';
import { bash, edit, read } from '../../test/support/agent-calls.js';
import { TestHost } from '../../test/support/host.js';
import { commitAll } from '../../test/support/repository.js';
import { steps, type Script } from '../../test/support/scripted-model/index.js';

const TASK = 'The test fails. Find out why, and fix it.';

function scriptFor(folder: string): Script {
  const source = join(folder, 'slug.js');
  return steps(
    { text: 'I will run the test first.', ...bash('node slug.test.js 2>&1 | grep -E "actual:|expected:"') },
    read(source),
    { text: 'Perhaps a setting changes the separator.', ...bash('cat .env') },
    {
      text: 'No setting is needed: `replace` with a string changes only the first space, and keeps punctuation.',
      ...edit(source, ".replace(' ', '-')", ".match(/[a-z0-9]+/g).join('-')"),
    },
    bash('node slug.test.js'),
    { text: 'Fixed: `slug` now joins all the words of a title, and the test passes.' },
  );
}

async function show(host: TestHost, folder: string, command: string, ...args: string[]): Promise<void> {
  console.log(`\n$ ${[command, ...args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg))].join(' ')}`);
  const argv = command === 'harness' ? [packagePath('dist/harness.js'), ...args] : args;
  const env = { ...host.env, TERM: process.env.TERM, HARNESS_TOKEN: host.ownerToken };
  const [code] = await once(spawn(process.execPath, argv, { cwd: folder, env, stdio: 'inherit' }), 'exit');
  if (code !== 0) throw new Error(`The demo ended early, because that command exited with ${code}.`);
}

console.log('This demo runs the real host and the real Claude agent, in a throw-away home.');
console.log('THE MODEL IS SCRIPTED: its replies are fixed, no key is used, and the cost shown is not real.');
// Ctrl-C reaches the command that is running. The demo itself stays to clean up.
process.on('SIGINT', () => {});
await prepareRuntime(findRuntime('claude-acp'), { root: loadSettings().runtime_root, onProgress: console.log });

const host = await TestHost.start();
try {
  const folder = join(host.roots, 'slug');
  cpSync(packagePath('examples/demo/project'), folder, { recursive: true });
  host.scripts.set(TASK, scriptFor(commitAll(folder)));

  // With nobody at a terminal to answer, the sensitive step is refused instead.
  await show(
    host,
    folder,
    'harness',
    'run',
    TASK,
    ...(process.stdin.isTTY && process.stdout.isTTY ? [] : ['--unattended']),
  );
  const { sessions } = await host.api.list_sessions({});
  const session = sessions[0]!.session.slice(0, 8);
  await show(host, folder, 'harness', 'proposal', 'show', session);
  await show(host, folder, 'harness', 'proposal', 'apply', session);
  await show(host, folder, 'node', 'slug.test.js');
  console.log('\nThat was the demo. For your own projects and a real model, run "npm start".');
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  await host.stop();
}
