export { BusConnection } from './connection.js';
export * from './handlers.js';
export * from './jetstream.client.js';
export * from './jetstream.server.js';
