// An ssh2 server for password and two-factor logins, which real sshd cannot test without real accounts. It can also
// drop connections on demand.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ssh2, { type AuthContext, type Connection, type ServerChannel } from 'ssh2';
import { listenOnLoopback } from '../loopback.ts';
import type { Machine } from '../machine.ts';
import { ensureKey, prepareLogin } from './sshd.ts';

export const PASSWORD = 'open sesame';
export const CODE = '271828';

export interface PasswordServer {
  readonly port: number;
  readonly hostKey: string;
  /** Every password and verification code that clients have sent. */
  readonly heard: readonly string[];
  /** While this is set, a connection is dropped once it has sent this many bytes to its command. */
  cutAfter: number | undefined;
  drop(): void;
  close(): void;
}

export async function startPasswordServer(remote: Machine, { secondFactor = false } = {}): Promise<PasswordServer> {
  const path = join(remote.root, 'password_server_key');
  const hostKey = ensureKey(path);
  const env = prepareLogin(remote);
  const clients = new Set<Connection>();
  const heard: string[] = [];

  function createAuthenticator(): (context: AuthContext) => void {
    let passed = false;
    return (context) => {
      if (context.method === 'keyboard-interactive' && passed) {
        return context.prompt([{ prompt: 'Verification code: ', echo: false }], ([code = '']) => {
          heard.push(code);
          if (code === CODE) context.accept();
          else context.reject(['keyboard-interactive']);
        });
      }
      if (context.method === 'password') heard.push(context.password);
      passed = context.method === 'password' && context.password === PASSWORD;
      if (passed && !secondFactor) context.accept();
      else context.reject([passed ? 'keyboard-interactive' : 'password'], passed);
    };
  }

  function run(command: string, channel: ServerChannel, client: Connection): void {
    const shell = spawn('/bin/sh', ['-c', command], { env, cwd: remote.home });
    let bytes = 0;
    channel.on('data', ({ length }: Buffer) => {
      bytes += length;
      if (bytes > (host.cutAfter ?? Number.POSITIVE_INFINITY)) client.end();
    });
    for (const stream of [channel, channel.stderr, shell.stdin]) stream.on('error', () => {});
    channel.pipe(shell.stdin);
    shell.stdout.pipe(channel, { end: false });
    shell.stderr.pipe(channel.stderr, { end: false });
    client.on('close', () => {
      for (const stream of shell.stdio) stream?.destroy();
    });
    shell.on('close', (status) => {
      if (!channel.writable) return;
      channel.exit(status ?? 1);
      channel.end();
    });
  }

  const server = new ssh2.Server({ hostKeys: [readFileSync(path)] }, (client) => {
    clients.add(client);
    client.on('error', () => {}).on('close', () => clients.delete(client));
    client.on('authentication', createAuthenticator());
    client.on('session', (open) => open().on('exec', (accept, _, { command }) => run(command, accept(), client)));
  });
  const host: PasswordServer = {
    port: await listenOnLoopback(server),
    hostKey,
    heard,
    cutAfter: undefined,
    drop(): void {
      for (const client of clients) client.end();
    },
    close(): void {
      host.drop();
      server.close();
    },
  };
  return host;
}
