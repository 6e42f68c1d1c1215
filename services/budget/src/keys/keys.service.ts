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

  /** Throws `invalid_settings` or `no_key`. A local server may need no key. */
  async accessTo(provider: Provider): Promise<{ base_url: string; key: string | undefined }> {
    const { base_url, api_key } = this.settings[provider];
    if (base_url !== undefined) return { base_url, key: api_key ?? (await this.stored(provider)) };
    throw new HarnessError(
      'invalid_settings',
      `The host has no address for ${provider} models. Set HARNESS_${provider.toUpperCase()}_BASE_URL ` +
        '(for Ollama, to http://127.0.0.1:11434/v1) and restart the host.',
    );
  }

  private async stored(provider: Provider): Promise<string | undefined> {
    try {
      return await readFile(join(this.directory, provider), 'utf8');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      if (provider === 'compatible') return undefined;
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
