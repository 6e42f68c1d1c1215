import { HarnessError } from '@harness/contracts';

const MAX_METHOD_CHARS = 80;

const KEYWORDS = `arguments async await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new null package private
  protected public return static super switch this throw true try typeof undefined var void while with yield`.split(
  /\s+/,
);

/** The lower-case globals that a program already has. */
const GLOBALS =
  `cancel_agent codemode connectors console constructor context delegate escape files library screen send_agent
  shell unescape wait_agents`.split(/\s+/);

/** An object with a method `then` would pass for a promise. */
const SPECIAL_MEMBERS = ['then', 'toJSON', 'prototype', ...Object.getOwnPropertyNames(Object.prototype)];

/** The global under which programs find a connector. A hyphen becomes an underscore. */
export function connectorName(given: string): string {
  const name = given.replaceAll('-', '_');
  if (!/^[a-z][a-z0-9_]{0,31}$/.test(name) || /__|_$/.test(name)) {
    const form =
      'up to 32 lower-case letters and digits, starting with a letter, with single underscores between words';
    throw new HarnessError('invalid_input', `A connector's name is ${form}.`);
  }
  if (KEYWORDS.includes(name) || GLOBALS.includes(name))
    throw new HarnessError('invalid_input', `"${name}" already has a meaning in a program. Try "my_${name}".`);
  return name;
}

/** Hands out identifiers, each once, as close to the wanted text as they can be. */
export class Names {
  private readonly taken = new Set([...KEYWORDS, ...SPECIAL_MEMBERS]);

  take(wanted: string): string {
    const words = wanted
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[A-Za-z0-9]+/g) ?? ['unnamed'];
    const stem = words.join('_').replace(/^\d/, '_$&').slice(0, MAX_METHOD_CHARS);
    let name = stem;
    for (let count = 2; this.taken.has(name); count++) name = `${stem}_${count}`;
    this.taken.add(name);
    return name;
  }
}
