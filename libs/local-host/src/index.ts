export { freePort } from './free-port.js';
export { privateNats } from './nats.js';
export { privatePostgres } from './postgres.js';
export { Supervised } from './supervised.js';
