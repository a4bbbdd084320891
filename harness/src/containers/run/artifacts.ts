// Builds the artifacts that are made afresh for each run, and copied to /opt in each container as it starts.
import { cpSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE } from '../../machine.ts';
import { workerdCommand } from '../../relay/workerd.ts';
import { ROOT } from '../../repo-root.ts';

export type Artifact = 'belay' | 'model' | 'worker';

export async function buildArtifacts(scratch: string): Promise<string> {
  const root = join(scratch, 'artifacts');
  const folder = (artifact: Artifact): string => join(root, artifact);

  cpSync(dirname(BUNDLE), join(folder('belay'), 'dist'), { recursive: true });
  cpSync(join(ROOT, 'package.json'), join(folder('belay'), 'package.json'));

  await build({
    entryPoints: [join(import.meta.dirname, '..', 'model-server.ts')],
    outfile: join(folder('model'), 'server.mjs'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    logLevel: 'error',
  });

  // Only the files that this call writes are needed. The relay's container sets its own port and storage.
  mkdirSync(folder('worker'));
  await workerdCommand({ scratch: folder('worker'), folder: join(scratch, 'unused'), port: 0, loopback: false });
  return root;
}
