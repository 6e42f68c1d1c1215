import { messageOf } from '@harness/contracts';
import { loadSettings, requireSetting } from '@harness/platform';
import { migrate } from './migrations.js';

try {
  await migrate(requireSetting(loadSettings(), 'database_url'));
} catch (error) {
  console.error(messageOf(error instanceof Error && error.cause ? error.cause : error));
  process.exitCode = 1;
}
