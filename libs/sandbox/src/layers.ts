// Builds the words that go before an outside agent's command, and leave it the whole machine apart from a few paths.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder } from '@belay/home';
import { contains, tryLstat } from '@belay/workspace';

/** ssh refuses to include a file that is neither root's nor the user's, and in a user namespace root's are nobody's. */
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';

/** The innermost layer over a path decides what the program can do with it. */
export interface Layer {
  readonly path: string;
  readonly access: 'none' | 'read' | 'write';
}

export const toLayers = (paths: readonly string[], access: Layer['access']): Layer[] =>
  paths.map((path) => ({ path, access }));

export const listPaths = (layers: readonly Layer[], wanted: Layer['access']): string[] =>
  layers.flatMap(({ path, access }) => (access === wanted ? path : []));

export const findAccess = (layers: readonly Layer[], path: string): Layer['access'] =>
  outermostFirst(layers).findLast((layer) => contains(layer.path, path))?.access ?? 'write';

export const isFolder = (path: string): boolean => tryLstat(path)?.isDirectory() === true;

const outermostFirst = (layers: readonly Layer[]): Layer[] => layers.toSorted((a, b) => a.path.length - b.path.length);

/** Root keeps its other powers, such as installing packages. This needs the right to mount. */
export const AS_ROOT: readonly string[] = [
  ...['--cap-add', 'ALL'],
  ...['--cap-drop', 'CAP_SYS_ADMIN', '--cap-drop', 'CAP_SYS_PTRACE', '--cap-drop', 'CAP_DAC_READ_SEARCH'],
  ...['--dev-bind', '/', '/'],
];

/** `scratch` is a path for the user's own copy of ssh's included settings. */
export function inUserNamespace(scratch: string): string[] {
  const isRoot = process.getuid?.() === 0;
  return [
    ...['--unshare-user', '--cap-drop', 'ALL'],
    // Root needs this one to start a sandbox of its own.
    ...(isRoot ? ['--cap-add', 'CAP_SETFCAP'] : []),
    ...['--dev-bind', '/', '/'],
    ...(!isRoot && copySshIncludes(scratch) ? ['--ro-bind', scratch, SSH_INCLUDES] : []),
  ];
}

function copySshIncludes(target: string): boolean {
  try {
    makeFolder(target);
    const names = readdirSync(SSH_INCLUDES);
    for (const name of readdirSync(target)) if (!names.includes(name)) rmSync(join(target, name));
    for (const name of names)
      writeFileSync(join(target, name), readFileSync(join(SSH_INCLUDES, name)), { mode: 0o600 });
    return names.length > 0;
  } catch {
    // With a partial copy, ssh would silently go without some of its settings.
    return false;
  }
}

export function toBubblewrap(layers: readonly Layer[]): string[] {
  const toMount = ({ path, access }: Layer): string[] => {
    if (access !== 'none') return [access === 'read' ? '--ro-bind-try' : '--bind-try', path, path];
    // A device cannot be opened through an ordinary bind mount, even by root.
    return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  };
  const emptied = layers.filter(({ path, access }) => access === 'none' && isFolder(path));
  return [...outermostFirst(layers).flatMap(toMount), ...emptied.flatMap(({ path }) => ['--remount-ro', path]), '--'];
}

/** The paths are parameters, so that none needs quoting. The last rule that matches decides. */
export function toSeatbelt(layers: readonly Layer[]): string[] {
  const sorted = outermostFirst(layers);
  const rules = sorted.flatMap(({ access }, index) => {
    const where = `(subpath (param "P${index}"))`;
    const [read, write] = [access === 'none' ? 'deny' : 'allow', access === 'write' ? 'allow' : 'deny'];
    return [
      `(${read} file-read-data ${where})`,
      `(${write} file-write* ${where})`,
      `(${read} network-outbound (remote unix-socket ${where}))`,
    ];
  });
  const parameters = sorted.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]);
  return ['/usr/bin/sandbox-exec', ...parameters, '-p', ['(version 1)', '(allow default)', ...rules].join('\n')];
}
