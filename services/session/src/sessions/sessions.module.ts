import { Module } from '@nestjs/common';
import { ChildrenService } from './children.service.js';
import { SessionsController } from './sessions.controller.js';
import { SessionsService } from './sessions.service.js';

@Module({ controllers: [SessionsController], providers: [SessionsService, ChildrenService] })
export class SessionsModule {}
