import type { Arguments, ExecReport, Output } from '@harness/contracts';
import { Injectable } from '@nestjs/common';
import type { Call } from './commands.service.js';
import { SessionOperations } from './session.operations.js';

@Injectable()
export class ExecOperation {
  constructor(private readonly sessions: SessionOperations) {}

  async run({ code, wait_seconds, ...args }: Arguments<'exec_program'>, call: Call): Promise<Output<'exec_program'>> {
    const start = { ...args, task: code, agent: 'native', exec: true };
    const { session, status, answer, error, waiting, proposal } = await this.sessions.start(start, call, wait_seconds);
    const report: ExecReport = answer ? JSON.parse(answer) : { result: null, logs: [] };
    return { session, status, error, ...report, waiting, proposal };
  }
}
