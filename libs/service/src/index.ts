export * from './http-failure.js';
export * from './launch-http.js';
export * from './run-service.js';
export { InjectLog, InjectSettings } from './infrastructure.js';
