// Finds the TCP ports that commands and their descendants listen on, and that the loopback reaches.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { uptime } from 'node:os';
import { text } from 'node:stream/consumers';
import { startProcess } from './start.ts';
import type { Watched } from './watcher.ts';

/** A command with everything that it has started. */
export interface ProcessFamily extends Pick<Watched, 'leader' | 'mark'> {
  /** The ports of members that started before this time, in ms since the epoch, are left out. */
  readonly since?: number;
}

interface ProcessRow {
  readonly pid: number;
  readonly parent: number | undefined;
  readonly group: number | undefined;
  readonly startedAt: number;
  readonly mark?: string;
}

interface Listener {
  readonly port: number;
  /** Set if 127.0.0.1 does not reach it. */
  readonly host?: '::1';
}

/** Maps each port to the command that listens on it. */
type Owners = Map<number, Pick<Listener, 'host'> & { readonly family: ProcessFamily }>;

/** A listening row of /proc/net/tcp or tcp6 whose address is any, 127.0.0.1 or ::1. It captures ::1, port and inode. */
const PROC_LISTENER = /^ *\d+: (?:0+|(?:0{16}FFFF0000)?0100007F|(0{24}01000000)):(\w{4}) \S+ 0A(?: +\S+){5} +(\d+)/gm;
const LSOF_LISTENER = /^n(?:\*|127\.0\.0\.1|\[::\]|(\[::1\])):(\d+)$/gm;
/** /proc counts in hundredths of a second on every kernel. */
const TICK_MS = 10;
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
    const sockets = new Map(
      rows.map(([, ipv6, port = '', inode]) => [`socket:[${inode}]`, toListener(Number.parseInt(port, 16), ipv6)]),
    );
    // The processes are read only when a listener or a command has come or gone.
    const key = [...sockets.keys(), ...families.map(({ leader }) => leader)].join();
    if (this.#last?.key !== key) this.#last = { key, owners: await findInProc(families, sockets) };
    return this.#last.owners;
  }
}

const toListener = (port: number, ipv6: string | undefined): Listener => (ipv6 ? { port, host: '::1' } : { port });

/** Where jobs have one number on both addresses, 127.0.0.1 is the one that is listed. */
function addOwner(owners: Owners, family: ProcessFamily, { port, host }: Listener): void {
  if (!host || !owners.has(port)) owners.set(port, { family, host });
}

/** A process can end at any moment, and another user's cannot be read. */
const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

async function findInProc(families: readonly ProcessFamily[], sockets: ReadonlyMap<string, Listener>): Promise<Owners> {
  const owners: Owners = new Map();
  const bootedAt = Date.now() - uptime() * 1000;
  const processes: ProcessRow[] = [];
  for (const pid of (await readdir('/proc')).map(Number).filter(Number.isInteger)) {
    const [stat, limits] = await Promise.all([read(`/proc/${pid}/stat`), read(`/proc/${pid}/limits`)]);
    const {
      1: parent,
      2: group,
      19: ticks = 0,
    } = stat
      .slice(stat.lastIndexOf(') ') + 2)
      .split(' ')
      .map(Number);
    const startedAt = bootedAt + ticks * TICK_MS;
    processes.push({ pid, parent, group, startedAt, mark: /^Max file locks +(\d+)/m.exec(limits)?.[1] });
  }
  for (const family of families) {
    for (const pid of listMembers(family, processes)) {
      for (const descriptor of await readdir(`/proc/${pid}/fd`).catch(() => [])) {
        const listener = sockets.get(await readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => ''));
        if (listener) addOwner(owners, family, listener);
      }
    }
  }
  return owners;
}

async function findWithLsof(families: readonly ProcessFamily[]): Promise<Owners> {
  const table = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid=,etime=']);
  const processes = table.split('\n').map((line): ProcessRow => {
    const fields = line.trim().split(/ +/);
    const [pid = 0, parent, group] = fields.map(Number);
    const [seconds = 0, minutes = 0, hours = 0, days = 0] = (fields[3] ?? '').split(/[-:]/).map(Number).reverse();
    return { pid, parent, group, startedAt: Date.now() - (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 };
  });
  const owners: Owners = new Map();
  for (const family of families) {
    const pids = listMembers(family, processes);
    if (pids.size === 0) continue;
    const listed = await run('lsof', ['-nP', '-a', '-p', [...pids].join(), '-iTCP', '-sTCP:LISTEN', '-Fn']);
    for (const [, ipv6, port] of listed.matchAll(LSOF_LISTENER))
      addOwner(owners, family, toListener(Number(port), ipv6));
  }
  return owners;
}

function listMembers({ leader, mark, since }: ProcessFamily, processes: readonly ProcessRow[]): Set<number> {
  const marked = mark ? processes.filter((row) => row.mark === mark.value) : [];
  const pids = new Set([leader, ...marked.map(({ pid }) => pid)]);
  for (const known of pids) {
    for (const { pid, parent, group } of processes) if (parent === known || group === known) pids.add(pid);
  }
  for (const { pid, startedAt } of processes) if (since && startedAt < since) pids.delete(pid);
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
