import { HarnessError, runTaskInput, type Caller } from '@harness/contracts';
import type { Log } from '@harness/platform';
import { httpFailureOf, InjectLog } from '@harness/service';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server, type CallToolResult } from '@modelcontextprotocol/server';
import { All, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import manifest from 'harness-host/package.json' with { type: 'json' };
import { Allow } from '../access/access.service.js';
import type { Call } from '../operations/commands.service.js';
import { OperationsService, parseCall } from '../operations/operations.service.js';
import { SessionOperations } from '../operations/session.operations.js';
import { briefSession, fitSession } from './fit-result.js';
import { isTool, toolList } from './tool-list.js';

function resultOf(value: object, isError: boolean): CallToolResult {
  const text = JSON.stringify(value);
  return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text), isError };
}

/** The MCP endpoint. It keeps no state, and each request gets a server of its own, so replies cannot cross. */
@Controller('mcp')
export class McpController {
  private readonly handler = toNodeHandler(
    createMcpHandler(({ authInfo }) => this.serverFor(authInfo?.extra?.caller as Caller)),
  );

  constructor(
    private readonly operations: OperationsService,
    private readonly sessions: SessionOperations,
    @InjectLog() private readonly log: Log,
  ) {}

  @All()
  @Allow('client')
  serve(@Req() { raw, body, caller }: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const auth = { token: '', clientId: caller.name, scopes: [], extra: { caller } };
    return this.handler(Object.assign(raw, { auth }), reply.hijack().raw, body);
  }

  private serverFor(caller: Caller): Server {
    const server = new Server({ name: manifest.name, version: manifest.version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: toolList }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq: { signal } }) =>
      this.callTool(params.name, params.arguments, { caller, signal }).then(
        (value) => resultOf(value, false),
        (error: unknown) => resultOf({ error: httpFailureOf(error, 0, this.log) }, true),
      ),
    );
    return server;
  }

  private async callTool(name: string, input: unknown, call: Call): Promise<object> {
    if (!isTool(name)) throw new HarnessError('not_found', `There is no tool "${name.slice(0, 100)}". See tools/list.`);
    if (name === 'run_task') {
      const [{ wait_seconds, ...task }, withId] = parseCall(runTaskInput, input, call);
      return fitSession(await this.sessions.start(task, withId, wait_seconds));
    }
    const result = await this.operations.invoke(name, input, call);
    if ('sessions' in result) return { ...result, sessions: result.sessions.map(briefSession) };
    return 'status' in result ? fitSession(result) : result;
  }
}
