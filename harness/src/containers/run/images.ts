// Builds the image for each kind of container, unless an image from the same inputs already exists.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../repo-root.ts';
import { HOST_KINDS } from '../host-kinds.ts';
import { runForWords, runVisibly } from './commands.ts';
import type { Docker } from './docker.ts';

const CONTEXT = 'containers/e2e';
const BASE_SCRIPT = 'tools/base-images.sh';
const BASES = ['system', 'runtimes'];
const NPM_PACKAGES = ['deno', 'workerd', '@vscode/ripgrep'];

export const imageName = (stage: string, tag: string): string => `belay-e2e/${stage}:${tag}`;

/** Resolves with the images' tag, which is a hash of their inputs. */
export async function buildImages({ env, hasRegistry }: Docker, signal: AbortSignal): Promise<string> {
  const packages = NPM_PACKAGES.map(installedSpec).join(' ');
  const tag = hashInputs(hasRegistry ? packages : `${packages} node@${process.version}`);
  const present = await runForWords(['docker', 'images', '--format', '{{.Repository}}:{{.Tag}}', imageName('*', '*')], {
    env,
  });
  const lacks = (stage: string): boolean => !present.includes(imageName(stage, tag));
  const build = (file: string, stage: string, argument: string): Promise<void> => {
    const flags = ['--file', join(CONTEXT, file), '--target', stage, '--build-arg', argument, '--force-rm', '--quiet'];
    return runVisibly(['docker', 'build', ...flags, '--tag', imageName(stage, tag), CONTEXT], { env, signal });
  };

  if (BASES.some(lacks)) {
    console.error('Building the base images.');
    if (hasRegistry) for (const stage of BASES) await build('stock.Dockerfile', stage, `NPM_PACKAGES=${packages}`);
    else await runVisibly(['sh', BASE_SCRIPT, tag, process.execPath], { env, signal });
  }
  for (const kind of Object.keys(HOST_KINDS).filter(lacks)) {
    console.error(`Building the ${kind} image.`);
    await build('Dockerfile', kind, `TAG=${tag}`);
  }
  // Remove old images only from a private daemon. On a shared engine, another checkout may be using them.
  const stale = hasRegistry ? [] : present.filter((image) => !image.endsWith(tag));
  if (stale.length > 0) await runForWords(['docker', 'rmi', '--force', ...stale], { env });
  return tag;
}

function installedSpec(name: string): string {
  return `${name}@${JSON.parse(readFileSync(join(ROOT, 'node_modules', name, 'package.json'), 'utf8')).version}`;
}

function hashInputs(versions: string): string {
  const hash = createHash('sha256').update(versions);
  const files = readdirSync(join(ROOT, CONTEXT)).map((file) => join(CONTEXT, file));
  for (const file of [BASE_SCRIPT, ...files.sort()]) hash.update(readFileSync(join(ROOT, file)));
  return hash.digest('hex').slice(0, 12);
}
