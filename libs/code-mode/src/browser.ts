// @ts-expect-error The build supplies the worker's script as text.
import workerScript from 'virtual:code-mode-worker';
import { PortableEngine, type EngineOptions } from './portable-engine.js';
import type { SpawnWorker } from './protocol.js';

export * from './portable.js';

interface Frame {
  setAttribute(name: string, value: string): void;
  addEventListener(type: 'load', listener: () => void, options: { once: true }): void;
  contentWindow: { postMessage(message: string, origin: string, transfer: unknown[]): void };
  remove(): void;
}

/** The part of the DOM that is used here. The project is checked against Node's types. */
declare const document: { createElement(tag: 'iframe'): Frame; body: { append(frame: Frame): void } };

const START_MS = 20_000;

/** The frame has no origin and no network. It only starts the worker, so that a busy program cannot freeze the page. */
const FRAME = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:">
<script>
onmessage = ({ source, data, ports: [port] }) => {
  if (source !== parent) return;
  onmessage = null;
  const worker = new Worker(URL.createObjectURL(new Blob([data], { type: 'text/javascript' })));
  worker.onmessage = (event) => port.postMessage(event.data);
  worker.onerror = (event) => port.postMessage({ crash: event.message ?? 'Its worker did not start.' });
  port.onmessage = (event) => worker.postMessage(event.data);
};
</script>`;

const spawnFrame: SpawnWorker = (listener) => {
  const frame = document.createElement('iframe');
  const { port1, port2 } = new MessageChannel();
  const late = setTimeout(
    () => listener.crash("Its frame did not start. Check the page's Content-Security-Policy."),
    START_MS,
  );
  port1.addEventListener('message', (event) => {
    const { data } = event as unknown as { data: string | { crash: string } };
    clearTimeout(late);
    if (typeof data === 'string') listener.message(data);
    else listener.crash(data.crash);
  });
  port1.start();
  frame.setAttribute('sandbox', 'allow-scripts');
  frame.setAttribute('hidden', '');
  frame.setAttribute('srcdoc', FRAME);
  frame.addEventListener('load', () => frame.contentWindow.postMessage(workerScript, '*', [port2]), { once: true });
  document.body.append(frame);
  return {
    post: (text) => port1.postMessage(text),
    terminate: () => {
      clearTimeout(late);
      port1.close();
      frame.remove();
    },
  };
};

/** Runs each program in a worker inside a sandboxed iframe. */
export class Engine extends PortableEngine {
  constructor(options?: EngineOptions) {
    super(spawnFrame, options);
  }
}
