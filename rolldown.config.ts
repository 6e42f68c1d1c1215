import { defineConfig, type Plugin, type RolldownOptions } from 'rolldown';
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
  // One script with QuickJS inside it, which is both a worker thread in Node and a Web Worker in a browser.
  'code-mode-worker': {
    input: 'libs/code-mode/src/worker/worker.main.ts',
    platform: 'browser',
    moduleTypes: { '.wasm': 'binary' },
    transform: { define: { 'import.meta.url': '""' } },
    output: { file: 'dist/code-mode-worker.js', format: 'iife', codeSplitting: false },
  },
  demo: bundle('demo', { demo: 'examples/demo/demo.main.ts' }),
  bench: bundle('bench', { bench: 'test/bench/bench.main.ts' }),
};

// `BUNDLES=cli,link npx rolldown -c` builds a part.
const chosen = process.env.BUNDLES?.split(',') ?? Object.keys(bundles);
export default defineConfig(
  Object.entries(bundles).flatMap(([name, options]) => (chosen.includes(name) ? options : [])),
);
