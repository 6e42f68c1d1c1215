import { createHmac, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HarnessError, type Caller, type Output, type RequestKey, type Role } from '@harness/contracts';
import { Dispatcher, EventStore, type Work } from '@harness/event-store';
import { newId, sameSecret, sha256, writePrivateFile, type Settings } from '@harness/platform';
import { tokenRows, type TokenDoc } from '@harness/read-models';
import { InjectSettings } from '@harness/service';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { hostUrl } from '../address.js';
import { tokens } from './token.decider.js';

const LINK_LIFE_MS = 10 * 60_000;
export const BROWSER_LIFE_MS = 30 * 86_400_000;

type Listed = Output<'revoke_token'>;

function listed(id: string, { name, role, created_ms }: TokenDoc): Listed {
  return { id, name, role, created_at: new Date(created_ms).toISOString() };
}

@Injectable()
export class TokensService implements OnModuleInit {
  private ownerToken = '';

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    @InjectSettings() private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    const file = join(this.settings.home, 'owner.token');
    await mkdir(this.settings.home, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) await writePrivateFile(file, `hh_${randomBytes(32).toString('base64url')}\n`);
    this.ownerToken = (await readFile(file, 'utf8')).trim();
    if (this.ownerToken.length < 32) {
      throw new HarnessError('invalid_settings', `${file} holds no usable token. Delete it, and a new one is made.`);
    }
  }

  /** Who holds this secret, if it is a live token of that kind. */
  async identify(secret: string, kind: TokenDoc['kind']): Promise<(Caller & { id?: string }) | undefined> {
    if (kind === 'bearer' && sameSecret(secret, this.ownerToken)) return { role: 'owner', name: 'owner' };
    const [found] = await this.store.database
      .select()
      .from(tokenRows)
      .where(eq(tokenRows.hash, sha256(secret)));
    if (found?.doc.kind !== kind || (found.doc.expires_ms ?? Infinity) < Date.now()) return undefined;
    return { id: found.id, role: found.doc.role, name: found.doc.name };
  }

  async create(role: Role, name: string | undefined, request: RequestKey): Promise<Output<'create_token'>> {
    const made = await this.dispatcher.run('tokens', (work) => this.issue(work, 'bearer', role, name), request);
    return { ...made, token: this.secretOf(made.id) };
  }

  async list(): Promise<Output<'list_tokens'>> {
    const rows = await this.store.database.select().from(tokenRows);
    const live = rows.filter(({ doc }) => doc.kind !== 'link' && (doc.expires_ms ?? Infinity) > Date.now());
    return { tokens: live.sort((a, b) => a.doc.created_ms - b.doc.created_ms).map(({ id, doc }) => listed(id, doc)) };
  }

  revoke(id: string, request: RequestKey): Promise<Listed> {
    const job = async (work: Work): Promise<Listed> =>
      listed(id, (await work.decide(tokens, id, { type: 'revoke' })).state!);
    return this.dispatcher.run('tokens', job, request);
  }

  /** The code is in the fragment, which no server log or referrer carries. */
  async createLink(request: RequestKey): Promise<Output<'create_sign_in'>> {
    const { id } = await this.dispatcher.run('tokens', (work) => this.issue(work, 'link', 'owner'), request);
    return { url: `${hostUrl(this.settings)}/#code=${this.secretOf(id)}` };
  }

  /** Uses up a sign-in link's code, and returns the secret for the browser's cookie. */
  async redeem(code: string): Promise<string> {
    const link = (await this.identify(code, 'link'))?.id;
    const browser = await this.dispatcher.run('tokens', async (work) => {
      if (link === undefined || (await work.read(tokens, link))?.revoked) {
        throw new HarnessError('unauthorized', 'This sign-in link is used up or too old. Run "harness open" again.');
      }
      await work.decide(tokens, link, { type: 'revoke' });
      return this.issue(work, 'browser', 'owner');
    });
    return this.secretOf(browser.id);
  }

  private async issue(work: Work, kind: TokenDoc['kind'], role: Role, given?: string): Promise<Listed> {
    const id = newId();
    const name = given ?? `${kind === 'browser' ? kind : role}-${id.slice(0, 6)}`;
    const life_ms = { bearer: undefined, link: LINK_LIFE_MS, browser: BROWSER_LIFE_MS }[kind];
    const token = { kind, role, name, expires_ms: life_ms && work.now_ms + life_ms };
    await work.decide(tokens, id, { type: 'issue', hash: sha256(this.secretOf(id)), ...token });
    return listed(id, { ...token, created_ms: work.now_ms });
  }

  /** Derived, so that a repeated request gets the same token although no receipt holds it. */
  private secretOf(id: string): string {
    return `hh_${createHmac('sha256', this.ownerToken).update(id).digest('base64url')}`;
  }
}
