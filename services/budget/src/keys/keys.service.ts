import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { HarnessError, type Provider } from '@harness/contracts';
import { writePrivateFile, type Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';

/** The providers' keys: a file each in the home, or a setting. No other service reads either. */
@Injectable()
export class KeysService {
  private readonly directory: string;

  constructor(@InjectSettings() private readonly settings: Settings) {
    this.directory = join(settings.home, 'keys');
  }

  async get(provider: Provider): Promise<string> {
    try {
      return this.settings[provider].api_key ?? (await readFile(join(this.directory, provider), 'utf8'));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      throw new HarnessError('no_key', `The host has no ${provider} API key. Run "harness auth set ${provider}".`);
    }
  }

  /** With no key, removes the stored one. */
  async store(provider: Provider, given: string | undefined): Promise<void> {
    if (this.settings[provider].api_key !== undefined) {
      const setting = `HARNESS_${provider.toUpperCase()}_API_KEY (or api_key in config.toml)`;
      throw new HarnessError('wrong_state', `${setting} overrides the stored key. Remove it and restart the host.`);
    }
    const file = join(this.directory, provider);
    if (given === undefined) return rm(file, { force: true });

    const key = given.trim();
    if (!/^[\x21-\x7e]+$/.test(key)) {
      throw new HarnessError('invalid_input', 'A key is one word of ASCII characters. Paste the key alone.');
    }
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await writePrivateFile(file, key);
  }
}
