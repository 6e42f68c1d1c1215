import type { Settings } from '@harness/platform';

export function hostUrl({ port }: Settings): string {
  return `http://127.0.0.1:${port}`;
}
