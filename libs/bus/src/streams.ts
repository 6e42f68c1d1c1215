import { AckPolicy, DeliverPolicy, nanos, RetentionPolicy, type ConsumerConfig, type StreamConfig } from 'nats';

const DAY_MS = 86_400_000;
/** Short, so that the outbox can send again a message that was taken but never settled. */
const DUPLICATE_WINDOW_MS = 5000;

export const EVENTS_SUBJECT = 'events';

export const commandSubject = (address: string): string => `commands.${address}`;
export const querySubject = (name: string): string => `queries.${name}`;
export const liveSubject = (topic: string): string => `live.${topic}`;

export interface Feed {
  stream: Partial<StreamConfig> & { name: string };
  consumer: Partial<ConsumerConfig>;
}

export const streams = {
  commands: {
    name: 'COMMANDS',
    subjects: [commandSubject('>')],
    retention: RetentionPolicy.Workqueue,
    max_age: nanos(7 * DAY_MS),
    max_msgs: 100_000,
    duplicate_window: nanos(DUPLICATE_WINDOW_MS),
  },
  events: {
    name: 'EVENTS',
    subjects: [EVENTS_SUBJECT],
    max_age: nanos(DAY_MS),
    max_bytes: 16 * 2 ** 20,
    duplicate_window: nanos(DUPLICATE_WINDOW_MS),
  },
} satisfies Record<string, Feed['stream']>;

/** Shared by every process at this address: each command goes to one of them. */
export function commandFeed(address: string, ack_wait_ms: number): Feed {
  return {
    stream: streams.commands,
    consumer: {
      durable_name: address.replaceAll('.', '-'),
      filter_subject: commandSubject(address),
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ack_wait_ms),
      max_ack_pending: 1000,
    },
  };
}

/** One process's own: it sees every event from now on. */
export const eventFeed: Feed = {
  stream: streams.events,
  consumer: {
    deliver_policy: DeliverPolicy.New,
    ack_policy: AckPolicy.None,
    inactive_threshold: nanos(60_000),
    mem_storage: true,
  },
};
