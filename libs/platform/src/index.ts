export * from './caller-gone.js';
export * from './durable-file.js';
export * from './ids.js';
export * from './keyed-mutex.js';
export * from './log.js';
export * from './package-root.js';
export * from './periodic.js';
export * from './settings.js';
