import type { CommandName, QueryName } from '@harness/contracts';
import { applyDecorators, Catch, UseFilters, type RpcExceptionFilter } from '@nestjs/common';
import { EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { throwError, type Observable } from 'rxjs';
import { EVENTS_SUBJECT } from './streams.js';

/** Nest would replace the error with a bare "Internal server error". */
@Catch()
class KeepError implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

const keepErrors = UseFilters(new KeepError());

export const OnCommand = (name: CommandName): MethodDecorator => applyDecorators(MessagePattern(name), keepErrors);

export const OnQuery = (name: QueryName): MethodDecorator =>
  applyDecorators(MessagePattern(name, { query: true }), keepErrors);

/** Every replica gets each list of `EventNotice`s, except while it is cut off from NATS. */
export const OnEvents = (): MethodDecorator =>
  applyDecorators(EventPattern(EVENTS_SUBJECT) as MethodDecorator, keepErrors);

/** The message's arguments. A parameter with no decorator gets the whole `CallerCommand`. */
export const Args = (): ParameterDecorator => Payload('args');
