import base from '../../jest.config.js';

export default {
  ...base,
  rootDir: '../..',
  testPathIgnorePatterns: ['/node_modules/'],
  testMatch: ['<rootDir>/test/docker/*.spec.ts'],
};
