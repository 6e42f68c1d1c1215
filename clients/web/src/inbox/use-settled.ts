import { useEffect, useState } from 'react';

const SETTLE_MS = 700;

/**
 * False for a moment after `contents` or the page's size changes. A button may then have moved under the pointer,
 * and a click that was meant for one request must not answer another.
 */
export function useSettled(contents: string): boolean {
  const [settledOn, setSettledOn] = useState<string>();

  useEffect(() => {
    let timer: number | undefined;
    // An observer also reports once when it starts.
    const observer = new ResizeObserver(() => {
      setSettledOn(undefined);
      clearTimeout(timer);
      timer = window.setTimeout(() => setSettledOn(contents), SETTLE_MS);
    });
    observer.observe(document.body);
    return () => {
      observer.disconnect();
      clearTimeout(timer);
    };
  }, [contents]);

  return settledOn === contents;
}
