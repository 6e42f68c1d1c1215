import type { Naming } from './fit.js';
import { claimId } from './names.js';
import type { ReplyEvent, ReplyPart, ReplyWriter, Stop } from './reply.js';

/** Gathers a stream's events into parts, and has a writer tell the agent of each as it grows. */
export class Assembler {
  readonly parts: ReplyPart[] = [];
  private open: ReplyPart | undefined;
  private readonly ids: Set<string>;

  constructor(
    private readonly writer: ReplyWriter,
    private readonly naming: Naming,
    private readonly id: string,
  ) {
    this.ids = new Set(naming.ids);
  }

  add(event: ReplyEvent): string {
    switch (event.type) {
      case 'text':
      case 'thought':
        return event.text && this.continue(event.type) + this.grow(event.text);
      case 'seal': {
        const opening = this.continue('thought');
        Object.assign(this.open!, { seal: event.seal });
        return opening + this.close();
      }
      case 'call': {
        const name = this.naming.tools.get(event.name) ?? event.name;
        return this.begin({ type: 'call', text: '', id: claimId(this.ids, event.id, this.id), name });
      }
      case 'arguments':
        if (this.open?.type !== 'call') throw new Error('arguments came outside a tool call');
        return event.text && this.grow(event.text);
      default:
        return '';
    }
  }

  /** Only the stop says whether the last call is whole. */
  stop(stop: Stop): string {
    if (stop === 'end' || this.open?.type !== 'call') return this.close();
    this.parts.pop();
    return '';
  }

  private continue(type: 'text' | 'thought'): string {
    return this.open?.type === type ? '' : this.begin({ type, text: '' });
  }

  private begin(part: ReplyPart): string {
    const closing = this.close();
    this.open = part;
    return closing + this.writer.open(part, this.parts.push(part) - 1);
  }

  private grow(text: string): string {
    this.open!.text += text;
    return this.writer.delta(this.open!, this.parts.length - 1, text);
  }

  private close(): string {
    const part = this.open;
    if (!part) return '';
    const noArguments = part.type === 'call' && part.text === '' ? this.grow('{}') : '';
    this.open = undefined;
    return noArguments + this.writer.close(part, this.parts.length - 1);
  }
}
