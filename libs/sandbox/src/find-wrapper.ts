// Chooses how to start a program with layers over the machine's files, and tests that they hold.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Home } from '@belay/home';
import { contains, tryLstat } from '@belay/workspace';
import { startProcess } from '@belay/workspace/processes';
import { AS_ROOT, inUserNamespace, type Layer, listPaths, toBubblewrap, toSeatbelt } from './layers.ts';
import { findProgram } from './linux/bubblewrap.ts';
import { diagnoseFailure, diagnoseMissing } from './linux/diagnose.ts';

const PROBE_TIMEOUT_MS = 20_000;
const PROBE = 'if [ -d "$1" ]; then [ -z "$(ls -A "$1")" ]; else ! head -c 1 "$1"; fi && [ ! -w "$2" ]';

interface WrapRequest {
  readonly home: Home;
  /** The program must still be able to start a sandbox of its own. */
  readonly hasSandbox: boolean;
  /** Where to look for bwrap. */
  readonly path: string;
}

/** Resolves with a wrapper through which a probe has failed to read and write (X4), or with why there can be none. */
export async function findWrapper(
  request: WrapRequest,
  layers: Layer[],
  mayStayRoot: boolean,
): Promise<string[] | string> {
  const { home, hasSandbox, path } = request;
  const probeWith = (wrapper: readonly string[]): Promise<string | undefined> =>
    probe(
      [...wrapper, '/bin/sh', '-c', PROBE, 'probe', findHidden(layers) ?? '', listPaths(layers, 'read').at(-1) ?? ''],
      path,
    );
  if (process.platform === 'darwin') {
    if (hasSandbox) return 'macOS cannot run its own sandbox inside another';
    const failure = await probeWith(toSeatbelt(layers));
    return failure === undefined ? toSeatbelt(layers) : `the sandbox failed (${failure.trim()})`;
  }
  const bwrap = findProgram('bwrap', path);
  if (!bwrap) return diagnoseMissing('bubblewrap').message;
  const asRoot = [bwrap, ...AS_ROOT, ...toBubblewrap(layers)];
  const staysRoot = mayStayRoot && process.getuid?.() === 0 && (await probeWith(asRoot)) === undefined;
  const wrapper = staysRoot ? asRoot : [bwrap, ...inUserNamespace(home.run('ssh_config.d')), ...toBubblewrap(layers)];
  const failure = staysRoot ? undefined : await probeWith(wrapper);
  if (failure !== undefined) return diagnoseFailure(failure).message;
  const nested = [...wrapper, bwrap, '--unshare-user', '--unshare-net', '--ro-bind', '/', '/', 'true'];
  if (hasSandbox && (await probe(nested, path)) !== undefined)
    return 'this system cannot run its own sandbox inside another';
  return wrapper;
}

/** One hidden path with no layer inside it or, in a folder that has some, one of its other files. */
function findHidden(layers: readonly Layer[]): string | undefined {
  const hasNoLayer = (outer: string): boolean => !layers.some(({ path }) => path !== outer && contains(outer, path));
  const hidden = listPaths(layers, 'none');
  const whole = hidden.find(hasNoLayer);
  if (whole) return whole;
  const inner = hidden.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return inner.find((each) => tryLstat(each)?.isFile() && !layers.some(({ path }) => path === each));
}

/** Resolves with the error output if the command fails. */
async function probe([program = '', ...args]: readonly string[], PATH: string): Promise<string | undefined> {
  try {
    // This throws if there are too many arguments.
    const child = startProcess(
      { program, args, cwd: '/', env: { PATH } },
      { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) },
    );
    child.stdin.end();
    child.stdout.resume();
    const [[status], said] = await Promise.all([once(child, 'close'), text(child.stderr)]);
    return status === 0 ? undefined : said;
  } catch (error) {
    return String(error);
  }
}
