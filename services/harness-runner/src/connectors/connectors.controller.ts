import { Args, OnQuery } from '@harness/bus';
import type { ArgsOf, ResultOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { ConnectorTools } from './connector-tools.js';
import { ConnectorsService } from './connectors.service.js';

@Controller()
export class ConnectorsController {
  constructor(
    private readonly connectors: ConnectorsService,
    private readonly tools: ConnectorTools,
  ) {}

  @OnQuery('runner.add_connector')
  add(@Args() args: ArgsOf<'runner.add_connector'>): Promise<ResultOf<'runner.add_connector'>> {
    return this.connectors.add(args);
  }

  @OnQuery('runner.remove_connector')
  remove(@Args() args: ArgsOf<'runner.remove_connector'>): Promise<ResultOf<'runner.remove_connector'>> {
    return this.connectors.remove(args);
  }

  @OnQuery('runner.search_connectors')
  async search(@Args() { query }: ArgsOf<'runner.search_connectors'>): Promise<ResultOf<'runner.search_connectors'>> {
    return { text: await this.tools.search(query) };
  }

  @OnQuery('runner.list_connectors')
  async list(): Promise<ResultOf<'runner.list_connectors'>> {
    return { connectors: (await this.connectors.all()).map((connector) => connector.summary()) };
  }
}
