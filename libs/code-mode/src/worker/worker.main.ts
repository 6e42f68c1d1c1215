import { defaultLimits } from '../program.js';
import { READY, type Order } from '../protocol.js';
import { Execution } from './execution.js';
import { Machine } from './machine.js';

interface Port {
  postMessage(text: string): void;
  addEventListener(type: 'message', listener: (event: { data: string }) => void): void;
}

// The same file is a worker thread in Node and a Web Worker in a browser.
const port = (globalThis.process?.getBuiltinModule('node:worker_threads').parentPort ?? globalThis) as unknown as Port;

let ahead = Machine.create(defaultLimits.memory_bytes);
let execution: Execution | undefined;

async function obey(text: string): Promise<void> {
  const order = JSON.parse(text) as Order;
  if (order.type === 'reset') {
    execution = undefined;
    ahead = Machine.create(defaultLimits.memory_bytes);
  } else if (order.type === 'start') {
    const { memory_bytes } = order.limits;
    execution = new Execution(
      await (memory_bytes === defaultLimits.memory_bytes ? ahead : Machine.create(memory_bytes)),
      order,
    );
    port.postMessage(JSON.stringify(execution.start()));
  } else port.postMessage(JSON.stringify(execution!.deliver(text)));
}

port.addEventListener('message', ({ data }) => void obey(data));
void ahead.then(() => port.postMessage(READY));
