// Proves that a sandbox holds before it is trusted, by trying to write, read and dial outside it (X4).
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Backend, type Mount, SandboxUnavailable } from './backend.ts';
import { diagnoseFailure } from './linux/diagnose.ts';
import { MountTable } from './mounts/mount-table.ts';
import { tryListen } from './network/splice.ts';

const TIMEOUT_MS = 20_000;
/** The last line shows that the attempts were really made, and that the allowed kinds of each succeed. */
const SCRIPT = `exec 2>/dev/null
echo >"$1/outside/written"
echo >"$1/inside/kept/written"
read -r _ <"$1/outside/marker" && echo read
(exec 3<>"/dev/tcp/127.0.0.1/$2") && echo dialled
echo >"$1/inside/written" && read -r _ <"$1/inside/written" && (exec 3<>"/dev/tcp/127.0.0.1/$3") && echo finished`;

/** `folder` must be one that the sandbox would not otherwise show. */
export async function probe(backend: Backend, base: readonly Mount[], folder: string): Promise<void> {
  const at = (name: string): string => join(folder, name);
  const server = createServer((socket) => socket.destroy());
  try {
    rmSync(folder, { recursive: true, force: true });
    for (const name of ['outside', 'inside/kept']) mkdirSync(at(name), { recursive: true });
    writeFileSync(at('outside/marker'), '\n');
    await tryListen(server, { host: '127.0.0.1', port: 0 });
    const table = new MountTable();
    table.add(...base, { path: at('inside'), access: 'write' }, { path: at('inside/kept'), access: 'read' });
    table.limit(at('outside'), 'none');
    const ports = [String((server.address() as AddressInfo).port), new URL(backend.proxyUrl).port];
    const args = ['--norc', '-c', SCRIPT, 'bash', folder, ...ports];
    const child = backend.start(
      { program: 'bash', args, cwd: at('inside'), env: { PATH: process.env.PATH } },
      table.list(),
      false,
    );
    const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).finally(
      () => clearTimeout(timer),
    );
    const escapes = [
      ['outside/written', 'inside/kept/written'].some((name) => existsSync(at(name))) && 'write',
      stdout.includes('read') && 'read',
      stdout.includes('dialled') && 'dial',
    ].filter(Boolean);
    const fix = backend.loopback
      ? "install your system's own bubblewrap"
      : 'check that belay is not itself in a sandbox';
    if (escapes.length > 0)
      throw new SandboxUnavailable(`a test command could ${escapes.join(' and ')} outside the sandbox`, fix);
    if (stdout.includes('finished')) return;
    throw backend.loopback
      ? diagnoseFailure(stderr)
      : new SandboxUnavailable(`a test command failed (${stderr.trim()})`, fix);
  } finally {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
