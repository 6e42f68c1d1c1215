import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `check` until it neither throws nor returns false, and gives its value. */
export async function eventually<Value>(check: () => Value | Promise<Value>, timeout_ms = 60_000): Promise<Value> {
  const deadline = Date.now() + timeout_ms;
  for (;;) {
    try {
      const value = await check();
      if (value !== false) return value;
      throw new Error(`This never came true: ${String(check)}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}

/** A promise that the test resolves. */
export function gate(): { opened: Promise<void>; open: () => void } {
  let open = (): void => {};
  return { opened: new Promise((resolve) => (open = resolve)), open: () => open() };
}
