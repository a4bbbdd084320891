// Finds the TCP ports that commands and their descendants listen on, and that the loopback reaches.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { startProcess } from './start.ts';
import type { Watched } from './watcher.ts';

/** A command with everything that it has started. */
export type ProcessFamily = Pick<Watched, 'leader' | 'mark'>;

interface ProcessRow {
  readonly pid: number;
  readonly parent: number | undefined;
  readonly group: number | undefined;
  readonly mark?: string;
}

/** Maps each port to the command that listens on it. */
type Owners = ReadonlyMap<number, ProcessFamily>;

/** A listening row of /proc/net/tcp or tcp6 whose address is any, 127.0.0.1 or ::1. It captures the port and inode. */
const PROC_LISTENER = /^ *\d+: (?:0+|(?:0{16}FFFF0000)?0100007F|0{24}01000000):(\w{4}) \S+ 0A(?: +\S+){5} +(\d+)/gm;
const LSOF_LISTENER = /^n(?:\*|127\.0\.0\.1|\[::1?\]):(\d+)$/gm;
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

export class PortFinder {
  readonly #hasProc: boolean;
  #last: { readonly key: string; readonly owners: Owners } | undefined;

  constructor(platform: string = process.platform) {
    this.#hasProc = platform === 'linux';
  }

  /** How long to wait between calls. Without /proc, each starts two programs. */
  get intervalMs(): number {
    return this.#hasProc ? 500 : 2_000;
  }

  async find(families: readonly ProcessFamily[]): Promise<Owners> {
    if (!this.#hasProc) return findWithLsof(families);
    const tables = await Promise.all(['tcp', 'tcp6'].map((name) => read(`/proc/self/net/${name}`)));
    const rows = [...tables.join('\n').matchAll(PROC_LISTENER)];
    const sockets = new Map(rows.map(([, port = '', inode]) => [`socket:[${inode}]`, Number.parseInt(port, 16)]));
    // The processes are read only when a listener or a command has come or gone.
    const key = [...sockets.keys(), ...families.map(({ leader }) => leader)].join();
    if (this.#last?.key !== key) this.#last = { key, owners: await findInProc(families, sockets) };
    return this.#last.owners;
  }
}

/** A process can end at any moment, and another user's cannot be read. */
const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

async function findInProc(families: readonly ProcessFamily[], sockets: ReadonlyMap<string, number>): Promise<Owners> {
  const owners = new Map<number, ProcessFamily>();
  const processes: ProcessRow[] = [];
  for (const pid of (await readdir('/proc')).map(Number).filter(Number.isInteger)) {
    const [stat, limits] = await Promise.all([read(`/proc/${pid}/stat`), read(`/proc/${pid}/limits`)]);
    const [, parent, group] = stat
      .slice(stat.lastIndexOf(') ') + 2)
      .split(' ')
      .map(Number);
    processes.push({ pid, parent, group, mark: /^Max file locks +(\d+)/m.exec(limits)?.[1] });
  }
  for (const family of families) {
    for (const pid of listMembers(family, processes)) {
      for (const descriptor of await readdir(`/proc/${pid}/fd`).catch(() => [])) {
        const port = sockets.get(await readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => ''));
        if (port) owners.set(port, family);
      }
    }
  }
  return owners;
}

async function findWithLsof(families: readonly ProcessFamily[]): Promise<Owners> {
  const table = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid=']);
  const processes = table.split('\n').map((line): ProcessRow => {
    const [pid = 0, parent, group] = line.trim().split(/ +/).map(Number);
    return { pid, parent, group };
  });
  const owners = new Map<number, ProcessFamily>();
  for (const family of families) {
    const pids = listMembers(family, processes);
    const listed = await run('lsof', ['-nP', '-a', '-p', [...pids].join(), '-iTCP', '-sTCP:LISTEN', '-Fn']);
    for (const [, port] of listed.matchAll(LSOF_LISTENER)) owners.set(Number(port), family);
  }
  return owners;
}

function listMembers({ leader, mark }: ProcessFamily, processes: readonly ProcessRow[]): Set<number> {
  const marked = mark ? processes.filter((row) => row.mark === mark.value) : [];
  const pids = new Set([leader, ...marked.map(({ pid }) => pid)]);
  for (const known of pids) {
    for (const { pid, parent, group } of processes) if (parent === known || group === known) pids.add(pid);
  }
  return pids;
}

/** The exit status is ignored, because lsof fails when nothing matches. */
function run(program: string, args: readonly string[]): Promise<string> {
  const child = startProcess({ program, args, cwd: '/', env: { PATH: SYSTEM_PATH } });
  child.stdin.destroy();
  child.stderr.resume();
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    text(child.stdout).then(resolve, reject);
  });
}
