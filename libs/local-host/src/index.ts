export { loadSettings } from '@harness/platform';
export { runningHost, startHost, stopHost, type StartedHost } from './control.js';
export { freePort } from './free-port.js';
export { harnessCommand } from './harness-command.js';
export type { HostRecord } from './home.js';
export { followLogs, readLogs, type LogLine } from './logs.js';
export { privateNats } from './nats.js';
export { privatePostgres } from './postgres.js';
export { Supervised } from './supervised.js';
