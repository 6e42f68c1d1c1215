import { Module } from '@nestjs/common';
import { LibraryTools } from './library-tools.js';
import { LibraryController } from './library.controller.js';
import { LibraryService } from './library.service.js';

@Module({ controllers: [LibraryController], providers: [LibraryService, LibraryTools], exports: [LibraryService] })
export class LibraryModule {}
