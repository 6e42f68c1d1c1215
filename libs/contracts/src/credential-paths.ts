const FOLDER = /(^|\/)\.(ssh|aws|gnupg)(\/|$)/i;
const FILE = /^(\.netrc|\.npmrc|\.pypirc|\.git-credentials|credentials(\.json)?|.+\.(pem|key|p12|pfx))$/is;
/** `id_work` and `id_rsa.bak` are keys. `id_generator.ts` and `id_rsa.pub` are not. */
const SSH_KEY = /^id_([^.]+|(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?\.(?!pub$).*)$/is;
/** Any `.env*` but a source file whose name only begins that way, such as `.environment.ts`. */
const ENV_FILE = /^\.env(?![a-z]+\.([cm]?[jt]sx?|py|rb|go|rs|md)$)/i;
const TEMPLATE = /[._-](example|sample|template|tmpl|tpl|dist)s?($|[._-])/i;

/**
 * Whether a file's path, absolute or relative, is one where credentials are kept. Only `.ssh`, `.aws` and `.gnupg`
 * count as folders, so `src/credentials/form.ts` and the virtual environment `.env/bin/python` do not.
 */
export function isCredentialPath(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return FOLDER.test(path) || FILE.test(name) || SSH_KEY.test(name) || (ENV_FILE.test(name) && !TEMPLATE.test(name));
}
