// Downloads the pinned Deno for this machine, to the same path that the ssh transport installs it at.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Home, makeFolder } from '@belay/home';
import { DENO_VERSION, denoFor, fetchPackage } from '@belay/network/npm';

export async function installDeno(home: Home, deno: string): Promise<void> {
  const { platform: os, arch: cpu, versions } = process;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const musl = os === 'linux' && !header.glibcVersionRuntime;
  const pin = denoFor({ os, cpu, musl });
  if (!pin) throw new Error(`there is none for ${os} ${cpu}${musl ? ' with musl' : ''}`);

  console.error(
    `Node ${versions.node} is too old for belay, so it will run on Deno ${DENO_VERSION}, fetched once from npm.`,
  );
  const { signal } = new AbortController();
  const tarball = await fetchPackage(pin, {
    env: process.env,
    cache: join(home.root, 'fetched'),
    signal,
    progress() {},
  });
  const staging = mkdtempSync(join(makeFolder(dirname(dirname(deno))), '.part-'));
  try {
    execFileSync('tar', ['-xzof', tarball], { cwd: staging, stdio: 'pipe' });
    const unpacked = join(staging, 'package', 'deno');
    chmodSync(unpacked, 0o700);
    execFileSync(unpacked, ['--version'], { stdio: 'pipe' });
    makeFolder(dirname(deno));
    // Another process may have installed it in the meantime.
    if (!existsSync(deno)) renameSync(unpacked, deno);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
