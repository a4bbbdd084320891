// What can be seen of a call before it runs: the paths, hosts and commands in it.
import { statSync } from 'node:fs';
import { isAbsolute, sep } from 'node:path';
import { realPath, type WorkspaceRoots } from '@belay/workspace';
import type { Call } from '../call.ts';
import { seeArguments } from './arguments.ts';
import { seeCommand } from './command.ts';

/** Each name in a path costs a system call, and the engine waits meanwhile. */
const MAX_NAMES = 100_000;
const MAX_PATH_LENGTH = 4096;
const BASH_SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)/;
const NO_FILE = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;

/** A `mention` is a word that may be no path at all. One that is there counts as read. */
export type Use = 'read' | 'write' | 'program' | 'mention';

export interface SeenPath {
  /** Absolute, and otherwise as it was written. */
  readonly path: string;
  readonly real: string;
  readonly kind: 'folder' | 'file' | 'none';
  readonly use: Use;
}

export class Sight {
  readonly place: WorkspaceRoots;
  readonly paths: SeenPath[] = [];
  /** Hosts or URLs. */
  readonly hosts = new Set<string>();
  /** Shell source, and each simple command in it with its quotes taken off. */
  readonly commands = new Set<string>();
  /** What the call would send or run, to be searched for secrets. */
  readonly texts: string[] = [];
  readonly #seen = new Set<string>();
  #names = 0;

  constructor(place: WorkspaceRoots) {
    this.place = place;
  }

  get tooLarge(): boolean {
    return this.#names > MAX_NAMES;
  }

  /** Counts work against the limit. False once that is passed. */
  afford(names: number): boolean {
    this.#names += names;
    return !this.tooLarge;
  }

  /** Not `resolve`, which would cancel a `..` against a name that is itself a link. */
  absolute(written: string, folder: string): string {
    const path = written.replace(/^~(?=\/|$)/, () => this.place.userHome);
    return isAbsolute(path) ? path : `${folder}${sep}${path}`;
  }

  addPath(written: string, folder: string, use: Use): void {
    if (!written || written.length > MAX_PATH_LENGTH || /[\0\n]/.test(written) || NO_FILE.test(written)) return;
    const host = BASH_SOCKET.exec(written)?.[1];
    if (host) return void this.hosts.add(host);
    const path = this.absolute(written, folder);
    if (this.#seen.has(use + path)) return;
    this.#seen.add(use + path);
    // The real path of one that is not there is found a parent at a time.
    const names = path.split(sep).length;
    if (this.afford(Math.max(names, names ** 2 / 16))) this.paths.push(seePath(path, use));
  }
}

export function seePath(path: string, use: Use): SeenPath {
  const kind = kindOf(path);
  return { path, real: realPath(path), kind, use: use === 'mention' && kind !== 'none' ? 'read' : use };
}

function kindOf(path: string): SeenPath['kind'] {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? (stats.isDirectory() ? 'folder' : 'file') : 'none';
  } catch {
    return 'none';
  }
}

export function sightOf({ action, place }: Call): Sight {
  const sight = new Sight(place);
  switch (action.kind) {
    case 'read':
    case 'write':
      sight.paths.push(seePath(action.path, action.kind));
      break;
    case 'run':
      sight.texts.push(action.command);
      seeCommand(sight, action.command, place.workspace);
      break;
    case 'start':
      if (action.command) seeCommand(sight, action.command, place.workspace);
      if (action.url) sight.hosts.add(action.url);
      break;
    case 'external':
      seeArguments(sight, action.name, action.args);
  }
  return sight;
}
