import type { Clock } from './bridge.js';

/** Makes `Date` read the journal's clock and `Math.random` follow from four seed words, so that a replay is exact. */
export function makeDeterministic(clock: Clock, [a, b, c, d]: [number, number, number, number]): void {
  const RealDate = Date;
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(clock.now_ms).toString(),
    construct: (target, args, derived) => Reflect.construct(target, args.length > 0 ? args : [clock.now_ms], derived),
  });
  RealDate.prototype.constructor = Date;
  RealDate.now = () => clock.now_ms;

  // The sfc32 generator.
  Math.random = () => {
    const sum = (a + b + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };
}
