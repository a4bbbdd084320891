// Translates a command's mounts into bubblewrap's arguments.
import { existsSync, readlinkSync, statSync } from 'node:fs';
import { contains, listAncestors } from '@belay/workspace';
import type { Command } from '@belay/workspace/processes';
import type { Mount } from '../backend.ts';

/** On most systems these are links into /usr. */
const TOP_FOLDERS = ['/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** `unreadable` is an empty file with no permissions, which covers the files that a command may not open. */
export function toArguments({ cwd = '/', env }: Command, mounts: readonly Mount[], unreadable: string): string[] {
  const isRoot = process.getuid?.() === 0;
  const covered = mounts.filter(({ path, access }) => access === 'none' && isFolder(path)).map(({ path }) => path);
  const mount = ({ path, access, source = path }: Mount): string[] => {
    if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', source, path];
    return covered.includes(path) ? ['--tmpfs', path] : ['--ro-bind', unreadable, path];
  };
  return [
    ...['--unshare-user', '--unshare-ipc', '--cap-drop', 'ALL'],
    ...TOP_FOLDERS.filter((path) => existsSync(path)).flatMap(mountTopFolder),
    ...withPinnedParents(mounts).flatMap(mount),
    ...['--dev', '/dev', '--proc', '/proc'],
    // Root owns the kernel's settings, and can change them without any capability.
    ...(isRoot ? ['--ro-bind', '/proc/sys', '/proc/sys'] : []),
    ...[...covered, '/'].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--clearenv'],
    ...Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
  ];
}

/** Renaming a parent would move a protected path to where the next command does not protect it. A mount cannot move. */
function withPinnedParents(mounts: readonly Mount[]): Mount[] {
  const all: Mount[] = [];
  for (const mount of mounts) {
    const outer = all.findLast(({ path }) => contains(path, mount.path));
    if (outer?.access === 'write' && !outer.source && mount.access !== 'write') {
      const parents = listAncestors(mount.path)
        .slice(1)
        .filter((parent) => parent.length > outer.path.length);
      all.push(...parents.reverse().map((path): Mount => ({ path, access: 'write' })));
    }
    all.push(mount);
  }
  return all;
}

function mountTopFolder(path: string): string[] {
  try {
    return ['--symlink', readlinkSync(path), path];
  } catch {
    return ['--ro-bind', path, path];
  }
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
