// Lets one host log in to another as `devbox`, and gives a host an npm registry on its own loopback.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Host } from './host.ts';

const REGISTRY_PORT = 4873;
const REGISTRY = `require('node:http').createServer((request, response) => {
  console.log(request.url);
  response.end(require('node:fs').readFileSync('/opt/registry' + request.url));
}).listen(${REGISTRY_PORT}, '127.0.0.1', () => console.log('listening'));`;

/** The far host's key is left unknown, as it is at first contact. */
export async function allowLogin(from: Host, to: Host): Promise<void> {
  const key = await from.run("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519; cat ~/.ssh/id_ed25519.pub");
  await to.run('umask 077; mkdir -p ~/.ssh; echo "$KEY" >>~/.ssh/authorized_keys', { env: { KEY: key } });
  await from.write('.ssh/config', `Host devbox\n  HostName ${to.address}\n  User ${await to.run('id -un')}`);
}

/** It serves the makers' own tarball, which installing this repository has left in npm's cache. */
export async function serveFromNpm(host: Host, name: string, version: string): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), 'belay-npm-'));
  try {
    const flags = ['--prefer-offline', '--silent'];
    const file = execFileSync('npm', ['pack', ...flags, `${name}@${version}`], { cwd, encoding: 'utf8' }).trim();
    await host.copyIn(join(cwd, file), `/opt/registry/${name}/-/${name.split('/').at(-1)}-${version}.tgz`);
  } finally {
    rmSync(cwd, { recursive: true });
  }
  await host.write('.npmrc', `registry=http://127.0.0.1:${REGISTRY_PORT}/\n`);
  await host.spawn('registry', 'node -e "$REGISTRY"', /listening/, { env: { REGISTRY } });
}
