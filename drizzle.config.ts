import { defineConfig } from 'drizzle-kit';

export default defineConfig({
  dialect: 'postgresql',
  schema: ['libs/event-store/src/tables.ts', 'libs/read-models/src/tables.ts'],
  out: 'migrations',
});
