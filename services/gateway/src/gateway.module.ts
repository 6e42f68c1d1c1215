import { Module } from '@nestjs/common';
import { AccessService } from './access/access.service.js';
import { SignInController } from './access/sign-in.controller.js';
import { TokensService } from './access/tokens.service.js';
import { HealthController } from './health.controller.js';
import { McpController } from './mcp/mcp.controller.js';
import { ApprovalOperations } from './operations/approval.operations.js';
import { ChangesController, ChangesService } from './operations/changes.js';
import { CommandsService } from './operations/commands.service.js';
import { ConnectorOperations } from './operations/connector.operations.js';
import { ExecOperation } from './operations/exec.operation.js';
import { ImportOperation } from './operations/import.operation.js';
import { InspectOperation } from './operations/inspect.operation.js';
import { LibraryOperations } from './operations/library.operations.js';
import { OperationsService } from './operations/operations.service.js';
import { PageOperations } from './operations/page.operations.js';
import { SessionOperations } from './operations/session.operations.js';
import { SpendOperation } from './operations/spend.operation.js';
import { ApiRoutes } from './rest/api.routes.js';
import { PatchController } from './rest/patch.controller.js';
import { FailureFilter } from './server.js';
import { StreamRoutes } from './streams/stream.routes.js';

@Module({
  controllers: [ChangesController, HealthController, McpController, PatchController, SignInController],
  providers: [
    AccessService,
    ApiRoutes,
    ApprovalOperations,
    ChangesService,
    CommandsService,
    ConnectorOperations,
    FailureFilter,
    ExecOperation,
    ImportOperation,
    InspectOperation,
    LibraryOperations,
    OperationsService,
    PageOperations,
    SessionOperations,
    SpendOperation,
    StreamRoutes,
    TokensService,
  ],
})
export class GatewayModule {}
