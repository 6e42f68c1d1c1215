import { Module } from '@nestjs/common';
import { ConnectorTools } from './connector-tools.js';
import { ConnectorsController } from './connectors.controller.js';
import { ConnectorsService } from './connectors.service.js';

@Module({ controllers: [ConnectorsController], providers: [ConnectorsService, ConnectorTools] })
export class ConnectorsModule {}
