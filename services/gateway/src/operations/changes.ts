import { EventEmitter } from 'node:events';
import { Args, OnEvents } from '@harness/bus';
import type { EventNotice } from '@harness/contracts';
import { Controller, Injectable } from '@nestjs/common';

/** A notice can be lost with NATS, so a watcher also looks by itself this often. */
const RECHECK_MS = 1000;

export const INBOX = 'inbox';

/** Events that come in numbers, and never change a session's status. */
const CHATTER = /^(item|call)\./;

export interface Watch {
  /** A timeline, or `INBOX`. */
  topic: string;
  /** Wake for every event, not only for one that may change a status. */
  everything?: boolean;
  signal: AbortSignal;
}

/** Wakes readers when there may be something new for them in the store. */
@Injectable()
export class ChangesService {
  private readonly topics = new EventEmitter<Record<string, [significant: boolean]>>().setMaxListeners(0);

  notice({ timeline, types }: EventNotice): void {
    this.topics.emit(
      timeline,
      types.some((type) => !CHATTER.test(type)),
    );
    if (types.some((type) => type.startsWith('approval.'))) this.topics.emit(INBOX, true);
  }

  /** Yields at once, and again after each change, until the signal aborts. Changes that come together count once. */
  async *watch({ topic, everything = false, signal }: Watch): AsyncGenerator<void> {
    let changed = false;
    let wake = (): void => {};
    const onChange = (significant: boolean): void => {
      if (!significant && !everything) return;
      changed = true;
      wake();
    };
    const look = (): void => onChange(true);
    const timer = setInterval(look, RECHECK_MS);
    this.topics.on(topic, onChange);
    signal.addEventListener('abort', look);
    try {
      do {
        changed = false;
        yield;
        if (!changed) await new Promise<void>((resolve) => (signal.aborted ? resolve() : (wake = resolve)));
      } while (!signal.aborted);
    } finally {
      clearInterval(timer);
      this.topics.off(topic, onChange);
      signal.removeEventListener('abort', look);
    }
  }

  /** Resolves to whether `holds` came true within the time. */
  async until(topic: string, wait_ms: number, holds: () => Promise<boolean>, gone?: AbortSignal): Promise<boolean> {
    const over = new AbortController();
    const end = (): void => over.abort();
    const timer = setTimeout(end, wait_ms);
    gone?.addEventListener('abort', end);
    try {
      for await (const _change of this.watch({ topic, signal: over.signal })) if (await holds()) return true;
      return false;
    } finally {
      clearTimeout(timer);
      gone?.removeEventListener('abort', end);
    }
  }
}

@Controller()
export class ChangesController {
  constructor(private readonly changes: ChangesService) {}

  @OnEvents()
  onEvents(@Args() notices: EventNotice[]): void {
    for (const notice of notices) this.changes.notice(notice);
  }
}
