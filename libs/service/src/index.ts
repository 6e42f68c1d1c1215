export { InjectLog, InjectSettings } from './infrastructure.js';
export * from './run-service.js';
