import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@harness\/(.*)$/, replacement: fileURLToPath(new URL('../../libs/$1/src/index.ts', import.meta.url)) },
    ],
  },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    // The page needs the routes, and none of the schemas.
    rolldownOptions: { treeshake: { moduleSideEffects: [{ test: /libs\/contracts\//, sideEffects: false }] } },
  },
});
