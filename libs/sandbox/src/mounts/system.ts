// What every command may read: the system, and the toolchains that the user has installed (X1).

import { accessSync, constants, existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '@belay/home';
import { contains, realPath, tryList, tryLstat } from '@belay/workspace';
import type { Mount } from '../backend.ts';

/** /run, /var and the real /tmp are left out, because they hold the sockets of the machine's services. */
const SYSTEM = ['/usr', '/etc', '/opt', '/sys', '/nix/store', '/gnu/store', '/home/linuxbrew/.linuxbrew'];
/** In the home folder. Folders that mix programs with credentials, such as `.cargo`, are named only in part. */
const TOOLCHAINS = `.nvm .volta .fnm .nodenv .bun/bin .deno/bin .cargo/bin .rustup .pyenv .rbenv .rvm .asdf .goenv
  .sdkman/candidates .ghcup .opam .elan .juliaup miniconda3 miniforge3 anaconda3 .conda/envs .local/lib .local/pipx
  .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/share/mise .local/share/fnm .config/mise
  .local/share/virtualenvs .cache/pypoetry/virtualenvs .cache/ms-playwright .cache/puppeteer .cache/node/corepack
  .tool-versions`.split(/\s+/);
/** Variables that name a toolchain or a certificate bundle, which may be anywhere. */
const TOOLCHAIN_VARIABLES = `JAVA_HOME GOROOT RUSTUP_HOME PYENV_ROOT NVM_DIR VIRTUAL_ENV CONDA_PREFIX ANDROID_HOME
  PLAYWRIGHT_BROWSERS_PATH SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`.split(
  /\s+/,
);
/** What the programs in a `bin` folder need from beside it. The rest may be a project, with secrets of its own. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'boot', 'conf', 'ssl', 'pkg', 'pyvenv.cfg'];
const CREDENTIALS = ['.npmrc', 'etc/npmrc', 'credentials', 'credentials.toml', '.condarc', '.netrc', '.env'];

export interface Toolchains {
  readonly mounts: readonly Mount[];
  /** PATH with its links resolved, since a link such as fnm's may be in a folder that commands do not see. */
  readonly path: string;
}

/** `isExcluded` matches the paths that are no toolchain, whatever the environment says. */
export function findToolchains(env: Environment, home: string, isExcluded: (path: string) => boolean): Toolchains {
  const isUsable = (path: string): boolean => path.startsWith('/') && !isExcluded(path) && !isExcluded(realPath(path));
  const entries = (env.PATH ?? '').split(':').map((entry) => (isUsable(entry) ? realPath(entry) : entry));
  const named = [
    ...TOOLCHAINS.map((name) => join(home, name)),
    ...TOOLCHAIN_VARIABLES.flatMap((name) => env[name] || []),
  ];
  const onPath = entries.filter(isUsable).flatMap((entry) => listNeededBy(entry, home));
  const roots = [...SYSTEM, ...[...named, ...onPath].filter(isUsable)].filter((path) => existsSync(path));
  const prefixes = [...roots, ...entries.filter(isUsable).map((entry) => dirname(entry))];
  const credentials = prefixes.flatMap((prefix) => CREDENTIALS.map((name) => join(prefix, name)));
  const hidden = [...credentials.filter((path) => tryLstat(path)?.isFile()), ...findPrivateFiles('/etc')];
  return {
    path: entries.join(':'),
    mounts: [
      ...roots.map(
        (path): Mount => ({ path, access: 'read', ...(realPath(path) !== path && { source: realPath(path) }) }),
      ),
      ...hidden
        .filter((path) => roots.some((root) => contains(root, path)))
        .map((path): Mount => ({ path, access: 'none' })),
    ],
  };
}

function listNeededBy(entry: string, home: string): string[] {
  const prefix = dirname(entry);
  if (basename(entry) === 'shims' || entry.endsWith('/node_modules/.bin')) return [entry, prefix];
  const hasPrefix = basename(entry) === 'bin' && !contains(prefix, home) && prefix !== join(home, '.local');
  return [entry, ...(hasPrefix ? BESIDE_BIN.map((name) => join(prefix, name)) : [])];
}

/** Lists what this user can read but others cannot. For root, that includes /etc/shadow and the host's ssh keys. */
function findPrivateFiles(folder: string): string[] {
  return tryList(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    const stats = entry.isSymbolicLink() ? undefined : tryLstat(path);
    if (!stats || stats.size === 0) return [];
    if (stats.mode & constants.S_IROTH) return entry.isDirectory() ? findPrivateFiles(path) : [];
    try {
      accessSync(path, constants.R_OK);
      return path;
    } catch {
      return [];
    }
  });
}
