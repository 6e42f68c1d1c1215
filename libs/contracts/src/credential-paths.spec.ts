import { isCredentialPath } from './index.js';

test.each(
  `.ssh /home/a/.ssh/config .AWS/config a/.gnupg/b/c .netrc app/.npmrc .pypirc .git-credentials credentials
   config/Credentials.JSON id_rsa keys/id_ed25519_sk id_work id_rsa.bak ID_ECDSA-old.txt a.pem tls/server.KEY a.p12 a.pfx
   .env .ENV api/.env.local .env.production.local .env-prod .env2 .envrc .envprod .env.js .env.distributed`.split(
    /\s+/,
  ),
)('%s may hold credentials', (path) => {
  expect(isCredentialPath(path)).toBe(true);
});

test.each(
  `src/id_generator.ts id_rsa.pub id_maps/a.csv valid_name src/credentials/form.ts src/credentials/ credentials.ts
   .environment.ts .env.example .env.local.sample .env.template .env.dist .env/bin/python env.ts monkey key.ts a.keys
   .sshd/notes my.aws/a docs/ssh.md`.split(/\s+/),
)('%s is an ordinary path', (path) => {
  expect(isCredentialPath(path)).toBe(false);
});
