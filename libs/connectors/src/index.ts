export { Connector } from './connector.js';
export type { Definition, Method } from './definition.js';
export { discover } from './discover.js';
export { connectorName } from './names.js';
