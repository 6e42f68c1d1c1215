import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('harness-host/package.json'));

/** The path of a file that ships with the product, such as `dist/link.mjs` or `migrations`. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
