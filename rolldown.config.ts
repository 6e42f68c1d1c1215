import { readFileSync } from 'node:fs';
import { build, defineConfig, type Plugin, type RolldownOptions } from 'rolldown';
import { isolatedDeclarationSync } from 'rolldown/experimental';
import nest from './nest-cli.json' with { type: 'json' };

const services = Object.fromEntries(
  Object.entries(nest.projects).map(([name, project]) => [name, `${project.sourceRoot}/${project.entryFile}.ts`]),
);

/** Packages that Nest and pg load only for features that the host does not use. */
const unusedPeers = [
  /^@nestjs\/(websockets|platform-express|platform-socket\.io)/,
  /^@(grpc|nats-io)\//,
  /^@fastify\/(view|multipart)/,
  /^(class-validator|class-transformer|kafkajs|mqtt|ioredis|amqplib|amqp-connection-manager)$/,
  /^(pg-native|bufferutil|utf-8-validate)$/,
];

/** dockerode imports SSH and gRPC at once, for remote engines and BuildKit sessions, and the host uses neither. */
const withoutRemoteDocker: Plugin = {
  name: 'without-remote-docker',
  resolveId: {
    filter: { id: /^\.\/(ssh|session|buildkit)$/ },
    handler: (_id, importer) => (/node_modules\/docker(ode|-modem)\//.test(importer ?? '') ? '\0unused' : null),
  },
  load: { filter: { id: /^\0unused$/ }, handler: () => 'module.exports = {};' },
};

/** Each bundle holds its dependencies, which halves a process's start-up time. */
function bundle(name: string, input: Record<string, string>): RolldownOptions {
  return {
    input,
    platform: 'node',
    tsconfig: 'tsconfig.json',
    external: unusedPeers,
    plugins: [withoutRemoteDocker],
    // A client that needs only the routes must not pay for building every schema.
    treeshake: { moduleSideEffects: [{ test: /libs\/(contracts|client)\//, sideEffects: false }] },
    output: { dir: 'dist', chunkFileNames: `chunks/${name}-[name]-[hash].js`, keepNames: true },
  };
}

const CODE_MODE = 'libs/code-mode/src';

/** One script with QuickJS inside it, which is both a worker thread in Node and a Web Worker in a browser. */
const codeModeWorker = {
  input: `${CODE_MODE}/worker/worker.main.ts`,
  platform: 'browser',
  moduleTypes: { '.wasm': 'binary' },
  transform: { define: { 'import.meta.url': '""' } },
  output: { file: 'dist/code-mode-worker.js', format: 'iife', codeSplitting: false },
} satisfies RolldownOptions;

const codeModeWorkerAsText: Plugin = {
  name: 'code-mode-worker-as-text',
  resolveId: { filter: { id: /^virtual:code-mode-worker$/ }, handler: (id) => id },
  load: {
    filter: { id: /^virtual:code-mode-worker$/ },
    handler: async () => ({
      code: (await build({ ...codeModeWorker, write: false })).output[0].code,
      moduleType: 'text',
    }),
  },
};

/** Writes the declarations of the package's exports, and of the files that those refer to. */
const codeModeTypes: Plugin = {
  name: 'code-mode-types',
  generateBundle() {
    const names = new Set(['index', 'ai', 'tanstack', 'browser']);
    for (const name of names) {
      const file = `${CODE_MODE}/${name}.ts`;
      const { code, errors } = isolatedDeclarationSync(file, readFileSync(file, 'utf8'));
      if (errors[0]) this.error(`${file}: ${errors[0].message}`);
      for (const [, imported] of code.matchAll(/from ["']\.\/(.+)\.js["']/g)) names.add(imported!);
      this.emitFile({ type: 'asset', fileName: `${name}.d.ts`, source: code });
    }
  },
};

const bundles: Record<string, RolldownOptions> = {
  services: bundle('services', services),
  cli: bundle('cli', { harness: 'clients/cli/src/main.ts' }),
  host: bundle('host', {
    supervisor: 'libs/local-host/src/supervisor.main.ts',
    setup: 'libs/local-host/src/setup.main.ts',
    'compose-setup': 'libs/local-host/src/compose/setup.main.ts',
    'compose-service': 'libs/local-host/src/compose/service.main.ts',
    migrate: 'libs/event-store/src/migrate.main.ts',
  }),
  // One file with no imports but Node's own, because it alone is mounted into a sandbox.
  link: {
    ...bundle('link', { link: 'libs/sandbox/src/link/link.main.ts' }),
    output: { file: 'dist/link.mjs', codeSplitting: false },
  },
  'code-mode-worker': codeModeWorker,
  'code-mode': {
    input: ['index', 'ai', 'tanstack'].map((name) => `${CODE_MODE}/${name}.ts`),
    platform: 'node',
    external: ['ai', '@tanstack/ai'],
    plugins: [codeModeTypes],
    output: { dir: 'dist/code-mode', chunkFileNames: 'shared-[name].js' },
  },
  'code-mode-browser': {
    input: `${CODE_MODE}/browser.ts`,
    plugins: [codeModeWorkerAsText],
    output: { file: 'dist/code-mode/browser.js' },
  },
  demo: bundle('demo', { demo: 'examples/demo/demo.main.ts' }),
  bench: bundle('bench', { bench: 'test/bench/bench.main.ts' }),
};

// `BUNDLES=cli,link npx rolldown -c` builds a part.
const chosen = process.env.BUNDLES?.split(',') ?? Object.keys(bundles);
export default defineConfig(
  Object.entries(bundles).flatMap(([name, options]) => (chosen.includes(name) ? options : [])),
);
