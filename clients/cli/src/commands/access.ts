import type { Provider, Role } from '@harness/contracts';
import { Option, type Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print, wantsJson } from '../output.js';
import { atTerminal } from '../terminal.js';
import { tokensText } from '../text/lists.js';
import { writeCommand, type WriteOptions } from './options.js';

async function open({ requestId }: WriteOptions, command: Command): Promise<void> {
  const link = await connect('decision').create_sign_in({ request_id: requestId });
  print(command, link, () => link.url);
  // The link works once, so one that is piped elsewhere is left for its reader.
  if (!atTerminal() || !process.stdout.isTTY || wantsJson(command)) return;
  const { openBrowser } = await import('../open-browser.js');
  openBrowser(link.url);
}

function registerAuth(auth: Command): void {
  writeCommand(auth, 'set <provider>', 'store an API key, from a hidden prompt or standard input')
    // Commander's own refusal would quote the extra argument, which is likely to be the key.
    .allowExcessArguments()
    .action(async (provider: Provider, { requestId }: WriteOptions, command: Command) => {
      const client = connect();
      const { readKey } = await import('../read-key.js');
      const key = await readKey(command.args.length > 1);
      const result = await client.set_key({ provider, key, request_id: requestId });
      print(command, result, () => `Stored the key for ${result.provider}.`);
    });

  writeCommand(auth, 'remove <provider>', 'forget a stored key').action(
    async (provider: Provider, { requestId }: WriteOptions, command: Command) => {
      const result = await connect().remove_key({ provider, request_id: requestId });
      print(command, result, () => `No key is stored for ${result.provider} now.`);
    },
  );
}

function registerToken(token: Command): void {
  writeCommand(token, 'create', 'make a token, which is shown only this once')
    .addOption(
      new Option('--role <role>', 'a client cannot decide or apply').choices(['client', 'owner']).default('client'),
    )
    .option('--name <name>', 'who will use it')
    .action(async ({ role, name, requestId }: WriteOptions & { role: Role; name?: string }, command: Command) => {
      const client = connect(role === 'owner' ? 'decision' : 'routine');
      const created = await client.create_token({ role, name, request_id: requestId });
      print(command, created, () => created.token);
    });

  token
    .command('list')
    .description('list the tokens that work')
    .action(async (_: unknown, command: Command) => {
      const result = await connect().list_tokens({});
      print(command, result, () => tokensText(result.tokens));
    });

  writeCommand(token, 'revoke <id>', 'stop a token from working').action(
    async (id: string, { requestId }: WriteOptions, command: Command) => {
      const revoked = await connect().revoke_token({ id, request_id: requestId });
      print(command, revoked, () => `Revoked the ${revoked.role} token ${revoked.id}.`);
    },
  );
}

export function registerAccessCommands(program: Command): void {
  writeCommand(program, 'open', 'sign in to the web inbox with a one-time link').action(open);
  registerAuth(program.command('auth').description('manage the keys for anthropic, openai, google and compatible'));
  registerToken(program.command('token').description('manage tokens for clients and scripts'));
}
