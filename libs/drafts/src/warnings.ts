const WARNINGS: [RegExp, string][] = [
  [
    /(^|\/)(\.husky|\.githooks|\.git-hooks|\.pre-commit-config\.ya?ml|\.?lefthook(-local)?\.\w+|\.lintstagedrc[^/]*)(\/|$)/i,
    'A git hook: it runs when you commit or push.',
  ],
  [/(^|\/)\.(gitattributes|gitmodules|lfsconfig)$/i, 'Git settings: they choose filters to run and sources to fetch.'],
  [
    /(^|\/)(\.(github|gitea|forgejo)(\/(workflows|actions)|$)|\.(circleci|buildkite|woodpecker|ci)|Jenkinsfile|(\.gitlab-ci|\.travis|\.drone|\.woodpecker|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml)(\/|$)/i,
    'A CI job: it runs when you push, perhaps with secrets.',
  ],
  [
    /(^|\/)(\.(claude|claude-plugin|codex|gemini|cursor|windsurf|agents|opencode)|\.mcp\.json|opencode\.jsonc?|harness\.toml)(\/|$)/i,
    'Agent settings: they can run commands and grant permissions when an agent opens this folder.',
  ],
  [
    /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|\.cursorrules|copilot-instructions\.md)$/i,
    'Agent instructions: an agent that opens this folder follows them.',
  ],
  [
    /(^|\/)(\.(vscode|idea|zed|devcontainer)|\.devcontainer\.json|[^/]+\.code-workspace|\.dir-locals\.el|\.exrc|\.nvim\.lua)(\/|$)/i,
    'Editor settings: they can run tasks when you open this folder.',
  ],
  [/(^|\/)(\.envrc|\.?mise(\.local)?\.toml)$/i, 'Shell settings: they can run when you enter this folder.'],
  [
    /(^|\/)(setup\.py|build\.rs|binding\.gyp|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|\.cargo\/config(\.toml)?|sitecustomize\.py)$/i,
    'An install script or its settings: it runs when you install or build.',
  ],
];
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare|pack)|prepublish(Only)?|dependencies)$/;

/** Says how a file at this path can run by itself later. */
export function warningFor(path: string): string | undefined {
  return WARNINGS.find(([pattern]) => pattern.test(path))?.[1];
}

export function isPackageManifest(path: string): boolean {
  return /(^|\/)package\.json$/i.test(path);
}

/** Most edits of a package.json are harmless, so only one that changes what an install runs is flagged. */
export function packageWarning(before: Buffer | undefined, after: Buffer | undefined): string | undefined {
  const scripts = installScripts(after);
  if (scripts === '[]' || (scripts !== undefined && scripts === installScripts(before))) return undefined;
  return 'Its install scripts may have changed: they run when you install.';
}

/** Undefined if the manifest cannot be parsed. */
function installScripts(manifest: Buffer | undefined): string | undefined {
  try {
    const { scripts } = JSON.parse(manifest?.toString() ?? '{}') as { scripts?: object };
    return JSON.stringify(Object.entries(scripts ?? {}).filter(([name]) => INSTALL_SCRIPT.test(name)));
  } catch {
    return undefined;
  }
}
