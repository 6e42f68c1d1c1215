import { randomUUID } from 'node:crypto';
import { HarnessError } from '@harness/contracts';
import { toolNames } from '@harness/runtimes';
import { TURN_ENDED, type AgentTurn } from '../agent-turn.js';
import type { Agent, AgentOptions, Deadlines } from '../agent.js';
import type { Ending } from '../driver.js';
import { claudeMcpServers } from '../host-tools-mcp.js';
import { keepingConversations } from '../keep-conversations.js';
import { launchCommand } from '../launch-command.js';
import { ErrorReply, LineDriver } from '../line-driver.js';
import { describeCall, textOf } from './claude-call.js';
import type { Block, ControlRequest, Message, Result, StreamEvent } from './messages.js';

const MODE = 'default';
/**
 * A hook that fails or times out lets a call through, so the hook decides nothing. It sends every call on to
 * `can_use_tool`, as the `ask` rule in the runtime's settings does too, and there no answer means no call.
 */
const ASK = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask' } };

export async function startClaudeCode(options: AgentOptions, deadlines: Deadlines): Promise<Agent> {
  const { sandbox, cwd, runtime, profile, resume, log } = options;
  const start = async (flag: '--resume' | '--session-id', conversation: string): Promise<Agent> => {
    const { argv, env, files } = launchCommand(options);
    const mcp = JSON.stringify({ mcpServers: claudeMcpServers(options) });
    argv.push(`${flag}=${conversation}`, `--tools=${toolNames(runtime, profile).join()}`, `--mcp-config=${mcp}`);
    const command = keepingConversations(argv, `${env.CLAUDE_CONFIG_DIR}/projects`, '.claude/projects');
    const agent = new ClaudeCodeAgent(options, deadlines, await sandbox.spawn({ argv: command, cwd, env, files }));
    agent.conversation = conversation;
    return agent.start();
  };
  if (resume === undefined) return start('--session-id', randomUUID());
  try {
    return await start('--resume', resume);
  } catch (error) {
    // It exits when it cannot read the conversation.
    if (!(error instanceof HarnessError) || error.code !== 'agent_failed') throw error;
    log.warn({ cause: error.message }, 'the agent could not resume its conversation');
    return Object.assign(await start('--session-id', randomUUID()), { context_lost: true });
  }
}

class ClaudeCodeAgent extends LineDriver<Message> {
  /** The turn that the CLI last took up. Its requests name no turn, and a late one must not count for the next. */
  private takenUp?: AgentTurn;

  protected async open(instructions: Promise<string>): Promise<void> {
    await this.request({
      subtype: 'initialize',
      hooks: { PreToolUse: [{ hookCallbackIds: ['ask'] }] },
      appendSystemPrompt: await instructions,
      // A session with no title spends a model call to get one.
      title: 'Harness session',
    });
  }

  protected async send(text: string): Promise<void> {
    // Without `client_composed`, `@path` reads a file unasked, and a leading `/` runs a command of the CLI.
    this.write({ type: 'user', message: { role: 'user', content: [{ type: 'text', text }] }, client_composed: true });
  }

  protected interrupt(): Promise<unknown> {
    return this.request({ subtype: 'interrupt' });
  }

  protected receive(message: Message): void {
    switch (message.type) {
      case 'control_response': {
        const { request_id, response, error } = message.response;
        return this.replied(request_id, error === undefined ? response : new ErrorReply(error));
      }
      case 'control_request':
        return this.excuse(this.answer(message.request_id, message.request));
      case 'system':
        if (message.permissionMode === undefined) return;
        if (message.permissionMode !== MODE) throw this.wrongMode(message.permissionMode);
        this.takenUp = this.turn;
        return this.turnBegan();
      case 'stream_event':
        return this.onEvent(message.event);
      case 'assistant':
      case 'user':
        if (typeof message.message.content === 'string') return;
        return message.message.content.forEach((block) => this.onBlock(block));
      case 'result':
        return this.turnEnded(this.endingOf(message));
    }
  }

  private request(request: { subtype: string; [field: string]: unknown }): Promise<unknown> {
    return this.exchange(request.subtype, (request_id) => ({ type: 'control_request', request_id, request }));
  }

  private onEvent(event: StreamEvent): void {
    if (event.type === 'message_start' || event.type === 'content_block_stop') this.turn?.completeText();
    if (event.type !== 'content_block_delta') return;
    this.turn?.appendText('message', event.delta.text ?? '');
    this.turn?.appendText('thought', event.delta.thinking ?? '');
  }

  private onBlock(block: Block): void {
    if (block.type === 'tool_use') this.turn?.startCall(block.id, describeCall(block, this.options));
    if (block.type === 'tool_result') this.callEnded(block.tool_use_id, !block.is_error, textOf(block.content));
  }

  private endingOf({ is_error, result, errors = [] }: Result): Ending {
    if (!is_error) return { outcome: 'completed' };
    return this.turn?.isWithdrawn ? { outcome: 'cancelled' } : { outcome: 'failed', error: result ?? errors.join(' ') };
  }

  private async answer(request_id: string, request: ControlRequest): Promise<void> {
    const response = await this.decide(request).then(
      (decided) => ({ subtype: 'success', request_id, response: decided }),
      () => ({ subtype: 'error', request_id, error: 'The host does not take this request.' }),
    );
    this.write({ type: 'control_response', response });
  }

  private async decide(request: ControlRequest): Promise<object> {
    if (request.subtype === 'hook_callback') return ASK;
    if (request.subtype !== 'can_use_tool') throw new Error('Unknown request.');
    const { tool_use_id: id, tool_name: name, input } = request;
    const verdict = await this.takenUp?.permit(id, describeCall({ id, name, input }, this.options));
    if (verdict?.allowed) return { behavior: 'allow', updatedInput: input };
    return { behavior: 'deny', message: verdict?.reason ?? TURN_ENDED, interrupt: !verdict };
  }
}
