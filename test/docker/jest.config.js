import base from '../../jest.config.js';

export default {
  ...base,
  rootDir: '../..',
  testPathIgnorePatterns: ['/node_modules/'],
  testMatch: [
    '<rootDir>/test/docker/*.spec.ts',
    '<rootDir>/test/e2e/{main-job,exactly-once,boundaries,queue,budget,native}.spec.ts',
    '<rootDir>/libs/{event-store,bus}/src/*.spec.ts',
  ],
  // The same tests run here with the host under Compose, and with Postgres and NATS in containers.
  moduleNameMapper: {
    '/host-driver\\.js$': '<rootDir>/test/docker/compose-driver.ts',
    '/support/servers\\.js$': '<rootDir>/test/docker/container-servers.ts',
    ...base.moduleNameMapper,
  },
  testTimeout: 180_000,
};
