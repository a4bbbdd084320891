// Runs a minimal npm registry on a container's loopback.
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

/** Serves a package's published tarball, which installing this repository has left in npm's cache. */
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
