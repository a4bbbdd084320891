// A real OpenSSH server for a Machine, on loopback, with its own keys and config and no file of the host's.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { Machine } from '../machine.ts';
import { need } from '../programs/need.ts';

export interface SshdOptions {
  /** The account's login shell, by name. */
  readonly shell?: string;
  /** Unless this is false, `.profile` puts the tests' Node on PATH, or the folder `bin` in its place. */
  readonly profile?: boolean;
  readonly bin?: string;
}

export interface Admission {
  /** The name that reaches it: `devbox`. */
  readonly alias?: string;
  /** Of a proxy in front of it. */
  readonly port?: number;
  /** More lines for that host in the ssh config. They come first, so they win. */
  readonly config?: readonly string[];
  /** Unless this is false, the host's key is in known_hosts. */
  readonly known?: boolean;
}

export interface Sshd {
  readonly port: number;
  /** For a fault proxy. */
  readonly url: string;
  /** Its public key, as a line of known_hosts has it. */
  readonly hostKey: string;
  /** Connections so far. */
  readonly connections: number;
  /** Gives `near` a key that logs in, and an `ssh` and `scp` on its PATH that know this host. Returns its `.ssh`. */
  admit(near: Machine, admission?: Admission): string;
  close(): Promise<void>;
}

/** Makes a key unless it is there, and returns its public half. */
export function keyAt(path: string, passphrase = ''): string {
  if (!existsSync(path))
    execFileSync(need('ssh-keygen'), ['-q', '-t', 'ed25519', '-C', '', '-N', passphrase, '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8').trim();
}

/** What the far machine's account would be given by its own entry in the list of users. */
export function loginOf(far: Machine, options: SshdOptions = {}): Record<string, string> {
  const { shell = 'bash', profile = true, bin = dirname(process.execPath) } = options;
  if (profile) writeFileSync(join(far.home, '.profile'), `PATH='${bin}':$PATH\n`);
  return { ...far.env, PATH: '/usr/bin:/bin', TERM: 'dumb', SHELL: need(shell), USER: 'dev', LOGNAME: 'dev' };
}

export async function startSshd(far: Machine, options?: SshdOptions): Promise<Sshd> {
  const sshd = need('sshd');
  const folder = mkdtempSync(join(far.root, 'sshd-'));
  const file = (name: string): string => join(folder, name);
  const hostKey = keyAt(file('host_key'));
  const exports = Object.entries(loginOf(far, options)).map(([name, value]) => `export ${name}='${value}'`);
  writeFileSync(
    file('login'),
    [...exports, 'cd; exec env -u SSH_ORIGINAL_COMMAND "$SHELL" -c "$SSH_ORIGINAL_COMMAND"\n'].join('\n'),
  );
  const config = [
    `HostKey ${file('host_key')}`,
    `AuthorizedKeysFile ${file('authorized_keys')}`,
    'AuthenticationMethods publickey\nStrictModes no\nPermitUserRC no\nLogLevel QUIET',
    // sshd starts the real account's shell first, which must find no start-up file.
    `SetEnv HOME=${folder} ZDOTDIR=${folder}`,
    `ForceCommand exec /bin/sh ${file('login')}\n`,
  ];
  writeFileSync(file('config'), config.join('\n'));
  // Run as root, sshd insists on the folder that its service would have made.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
  execFileSync(sshd, ['-t', '-f', file('config')]);

  // As inetd would, because sshd cannot listen on a port of the kernel's choosing.
  const sessions = new Set<ReturnType<typeof spawn>>();
  const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket: Socket) => {
    sessions.add(spawn(sshd, ['-i', '-f', file('config')], { stdio: [socket, socket, 'ignore'], env: {} }));
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    hostKey,
    get connections(): number {
      return sessions.size;
    },
    admit(near, admission): string {
      const ssh = introduce(near, { port, hostKey, ...admission });
      writeFileSync(file('authorized_keys'), `${keyAt(join(ssh, 'id_ed25519'))}\n`, { flag: 'a' });
      return ssh;
    },
    async close(): Promise<void> {
      server.close();
      const running = [...sessions].filter((session) => session.kill());
      await Promise.all(running.map((session) => once(session, 'exit')));
    },
  };
}

/** ssh finds its files by the list of users and not by HOME, so these wrappers name the machine's own. */
export function introduce(
  near: Machine,
  host: Admission & { readonly port: number; readonly hostKey: string },
): string {
  const { alias = 'devbox', port, hostKey, config = [], known = true } = host;
  const [ssh, bin] = [join(near.home, '.ssh'), join(near.root, 'bin')];
  for (const folder of [ssh, bin]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lines = [
    `Host ${alias}`,
    ...config,
    `HostName 127.0.0.1\nPort ${port}\nUser ${userInfo().username}\nIdentityFile ${join(ssh, 'id_ed25519')}`,
    `UserKnownHostsFile ${join(ssh, 'known_hosts')}\nGlobalKnownHostsFile /dev/null\n`,
  ];
  writeFileSync(join(ssh, 'config'), lines.join('\n'), { flag: 'a' });
  writeFileSync(join(ssh, 'known_hosts'), known ? `[127.0.0.1]:${port} ${hostKey}\n` : '', { flag: 'a' });
  // The far side has no sftp, so scp speaks its older protocol.
  for (const [name, flags] of Object.entries({ ssh: '', scp: '-O' })) {
    const script = `#!/bin/sh\nexec ${need(name)} ${flags} -F '${join(ssh, 'config')}' "$@"\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
  near.env.PATH = `${bin}${delimiter}${near.env.PATH}`;
  return ssh;
}
