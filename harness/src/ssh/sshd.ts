// A real OpenSSH server for a Machine, on loopback. It has its own keys and config, and uses none of the host's.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { listenOnLoopback } from '../loopback.ts';
import type { Machine } from '../machine.ts';
import { need } from '../programs/need.ts';

export interface SshdOptions {
  /** The account's login shell, by name. */
  readonly shell?: string;
  /** Unless this is false, `.profile` adds a folder to PATH: `bin` if given, or else the folder of the tests' Node. */
  readonly profile?: boolean;
  readonly bin?: string;
}

export interface SshClientOptions {
  /** The host alias in the client's ssh config. Defaults to `devbox`. */
  readonly alias?: string;
  /** The port of a proxy to connect through, in place of the server's own. */
  readonly port?: number;
  /** Extra lines for this host in the ssh config. They come first, so they take precedence. */
  readonly config?: readonly string[];
  /** Unless this is false, the host's key is in known_hosts. */
  readonly known?: boolean;
}

export interface Sshd {
  readonly port: number;
  /** The server's address in the form that `startFaultProxy` takes. */
  readonly url: string;
  /** The server's public key, in the format of known_hosts. */
  readonly hostKey: string;
  /** The number of connections so far. */
  readonly connections: number;
  /** Authorises a machine's key, and sets up its `ssh` and `scp` for this server. Returns its `.ssh` folder. */
  admit(local: Machine, client?: SshClientOptions): string;
  close(): Promise<void>;
}

/** Generates a key unless the file exists, and returns the public key. */
export function ensureKey(path: string, passphrase = ''): string {
  if (!existsSync(path))
    execFileSync(need('ssh-keygen'), ['-q', '-t', 'ed25519', '-C', '', '-N', passphrase, '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8').trim();
}

/** Writes the machine's `.profile`, and returns the environment that a real account would get at login. */
export function prepareLogin(remote: Machine, options: SshdOptions = {}): Record<string, string> {
  const { shell = 'bash', profile = true, bin = dirname(process.execPath) } = options;
  if (profile) writeFileSync(join(remote.home, '.profile'), `PATH='${bin}':$PATH\n`);
  return { ...remote.env, PATH: '/usr/bin:/bin', TERM: 'dumb', SHELL: need(shell), USER: 'dev', LOGNAME: 'dev' };
}

export async function startSshd(remote: Machine, options?: SshdOptions): Promise<Sshd> {
  const sshd = need('sshd');
  const folder = mkdtempSync(join(remote.root, 'sshd-'));
  const file = (name: string): string => join(folder, name);
  const hostKey = ensureKey(file('host_key'));
  const exports = Object.entries(prepareLogin(remote, options)).map(([name, value]) => `export ${name}='${value}'`);
  writeFileSync(
    file('login'),
    [...exports, 'cd; exec env -u SSH_ORIGINAL_COMMAND "$SHELL" -c "$SSH_ORIGINAL_COMMAND"\n'].join('\n'),
  );
  const config = [
    `HostKey ${file('host_key')}`,
    `AuthorizedKeysFile ${file('authorized_keys')}`,
    'AuthenticationMethods publickey\nStrictModes no\nPermitUserRC no\nLogLevel QUIET',
    // sshd first starts the real account's shell, which must not find that account's start-up files.
    `SetEnv HOME=${folder} ZDOTDIR=${folder}`,
    `ForceCommand exec /bin/sh ${file('login')}\n`,
  ];
  writeFileSync(file('config'), config.join('\n'));
  // As root, sshd requires the folder that its system service would have created.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
  execFileSync(sshd, ['-t', '-f', file('config')]);

  // Start one sshd per connection, as inetd does, because sshd cannot listen on port 0.
  const sessions = new Set<ReturnType<typeof spawn>>();
  const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket: Socket) => {
    sessions.add(spawn(sshd, ['-i', '-f', file('config')], { stdio: [socket, socket, 'ignore'], env: {} }));
    socket.destroy();
  });
  const port = await listenOnLoopback(server);
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    hostKey,
    get connections(): number {
      return sessions.size;
    },
    admit(local, client): string {
      const ssh = configureClient(local, { port, hostKey, ...client });
      writeFileSync(file('authorized_keys'), `${ensureKey(join(ssh, 'id_ed25519'))}\n`, { flag: 'a' });
      return ssh;
    },
    async close(): Promise<void> {
      server.close();
      const running = [...sessions].filter((session) => session.kill());
      await Promise.all(running.map((session) => once(session, 'exit')));
    },
  };
}

/** Writes a machine's ssh config, with `ssh` and `scp` wrappers that name it, because ssh ignores HOME. */
export function configureClient(
  local: Machine,
  host: SshClientOptions & { readonly port: number; readonly hostKey: string },
): string {
  const { alias = 'devbox', port, hostKey, config = [], known = true } = host;
  const [ssh, bin] = [join(local.home, '.ssh'), join(local.root, 'bin')];
  for (const folder of [ssh, bin]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lines = [
    `Host ${alias}`,
    ...config,
    `HostName 127.0.0.1\nPort ${port}\nUser ${userInfo().username}\nIdentityFile ${join(ssh, 'id_ed25519')}`,
    `UserKnownHostsFile ${join(ssh, 'known_hosts')}\nGlobalKnownHostsFile /dev/null\n`,
  ];
  writeFileSync(join(ssh, 'config'), lines.join('\n'), { flag: 'a' });
  writeFileSync(join(ssh, 'known_hosts'), known ? `[127.0.0.1]:${port} ${hostKey}\n` : '', { flag: 'a' });
  // The server has no sftp, so scp uses its older protocol.
  for (const [name, flags] of Object.entries({ ssh: '', scp: '-O' })) {
    const script = `#!/bin/sh\nexec ${need(name)} ${flags} -F '${join(ssh, 'config')}' "$@"\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
  local.env.PATH = `${bin}${delimiter}${local.env.PATH}`;
  return ssh;
}
