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

export const imageName = (testbed: string, tag: string): string => `belay-e2e/${testbed}:${tag}`;

/** Resolves with the images' tag, which is a hash of their inputs. */
export async function buildImages({ env, hasRegistry }: Docker, signal: AbortSignal): Promise<string> {
  const packages = NPM_PACKAGES.map(installedSpec).join(' ');
  const tag = hashInputs(hasRegistry ? packages : `${packages} node@${process.version}`);
  const present = await runForWords(['docker', 'images', '--format', '{{.Repository}}:{{.Tag}}', imageName('*', '*')], {
    env,
  });
  const lacks = (testbed: string): boolean => !present.includes(imageName(testbed, tag));
  const build = (file: string, testbed: string, argument: string): Promise<void> => {
    const flags = [
      '--file',
      join(CONTEXT, file),
      '--target',
      testbed,
      '--build-arg',
      argument,
      '--force-rm',
      '--quiet',
    ];
    return runVisibly(['docker', 'build', ...flags, '--tag', imageName(testbed, tag), CONTEXT], { env, signal });
  };

  if (BASES.some(lacks)) {
    console.error('Building the base images.');
    if (hasRegistry) for (const testbed of BASES) await build('stock.Dockerfile', testbed, `NPM_PACKAGES=${packages}`);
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
