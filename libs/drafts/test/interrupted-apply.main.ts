import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Drafts } from '@harness/drafts';

/** Applies a change, and just before its nth write to a disk either dies or saves a file as an editor would. */
const { settings, change, nth, save } = JSON.parse(process.argv[2]!) as {
  settings: ConstructorParameters<typeof Drafts>[0];
  change: Parameters<Drafts['apply']>[1];
  nth: number;
  save?: { path: string; text: string };
};

let count = 0;
function interrupt(owner: object, name: string): void {
  const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
  Reflect.set(owner, name, (...args: unknown[]) => {
    if (++count === nth) {
      if (save) fs.writeFileSync(save.path, save.text);
      else process.kill(process.pid, 'SIGKILL');
    }
    return original(...args);
  });
}
for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync']) interrupt(fs, name);
for (const name of ['rename', 'appendFile']) interrupt(fs.promises, name);
syncBuiltinESMExports();

await new Drafts(settings).apply('one', change).catch((error: unknown) => console.log(JSON.stringify(error)));
