import { promisify } from 'node:util';
import { HarnessError, messageOf } from '@harness/contracts';
import { packagePath, type Settings } from '@harness/platform';
import { connectEngine, hasStatus } from './engine.js';

export const DEFAULT_IMAGE = 'harness-host-sandbox';
const BUILD_TIMEOUT_MS = 30 * 60_000;

/** Builds the default image unless the engine has it. An image that the user chose must be there already. */
export async function prepareSandboxImage(settings: Settings, onProgress: (text: string) => void): Promise<void> {
  const { docker } = await connectEngine(settings);
  const { sandbox_image: image = DEFAULT_IMAGE } = settings;
  try {
    await docker.getImage(image).inspect();
    return;
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
  if (image !== DEFAULT_IMAGE) {
    throw new HarnessError('invalid_settings', `The engine has no image ${image}. Pull or build it, then try again.`);
  }

  onProgress('Building the sandbox image. This happens once, and takes a few minutes.');
  const context = packagePath('deploy/sandbox');
  const { NODE_IMAGE } = process.env;
  try {
    const output = await docker.buildImage(
      { context, src: ['Dockerfile'] },
      {
        t: image,
        forcerm: true,
        buildargs: NODE_IMAGE ? { NODE_IMAGE } : {},
        abortSignal: AbortSignal.timeout(BUILD_TIMEOUT_MS),
      },
    );
    const events = (await promisify(docker.modem.followProgress.bind(docker.modem))(output)) as { error?: string }[];
    const failure = events.find(({ error }) => error);
    if (failure) throw new Error(failure.error);
  } catch (error) {
    throw new HarnessError(
      'sandbox_failed',
      `Could not build the sandbox image (${messageOf(error)}). To see why, run: docker build -t ${image} ${context}`,
    );
  }
}
