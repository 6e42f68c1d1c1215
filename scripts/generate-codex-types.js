// Writes the Codex app-server's own types, as far as the driver uses them. After a change of the pin, run:
//   node scripts/generate-codex-types.js PATH/TO/codex
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';

const driver = fileURLToPath(new URL('../libs/agents/src/codex', import.meta.url));
const target = join(driver, 'protocol.generated.ts');
const home = mkdtempSync(join(tmpdir(), 'codex-types-'));

/** @param {string[]} args */
function codex(...args) {
  const options = { env: { CODEX_HOME: home }, stdio: /** @type {const} */ ('pipe') };
  return String(execFileSync(resolve(process.argv[2] ?? 'codex'), args, options)).trim();
}

try {
  codex('app-server', 'generate-ts', '--experimental', '--out', home);
  const sources = readdirSync(driver).filter((name) => !/generated|spec/.test(name));
  const used = sources.flatMap((name) => [...readFileSync(join(driver, name), 'utf8').matchAll(/\bCodex\.(\w+)/g)]);
  const files = new Set(
    used.flatMap(
      ([, name]) => ['v2', '.', 'serde_json'].map((at) => join(home, at, `${name}.ts`)).find(existsSync) ?? [],
    ),
  );
  const types = [];
  // A set's loop also visits what is added to it meanwhile.
  for (const file of files) {
    const source = readFileSync(file, 'utf8');
    const imported = [...source.matchAll(/^import .* from "(.*)";$/gm)].map(([, to]) =>
      join(dirname(file), `${to}.ts`),
    );
    let text = source.replace(/^(import|\/\/) .*$|\/\*\*[^]*?\*\//gm, '').replace(/\s+/g, ' ');
    for (const each of [file, ...imported]) {
      files.add(each);
      // Some names mean one type at the top and another in v2.
      const name = basename(each, '.ts');
      if (dirname(each) === home && existsSync(join(home, 'v2', `${name}.ts`)))
        text = text.replace(new RegExp(`\\b${name}\\b`, 'g'), `Core${name}`);
    }
    types.push(text);
  }
  const header = `// Generated from ${codex('--version')} (Apache-2.0) by scripts/generate-codex-types.js. Do not edit.\n/* oxlint-disable */\n`;
  const options = { ...(await resolveConfig(target)), filepath: target };
  writeFileSync(target, await format([header, ...types.sort()].join('\n'), options));
} finally {
  rmSync(home, { recursive: true });
}
