// Starts an engine: always the newest build that has used this BELAY_HOME, so an old window cannot undo an upgrade.
import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, renameSync, statSync } from 'node:fs';
import { type Home, readRecord, writeRecord } from '@belay/home';
import { buildSchema, isNewer, Refusal, refusals } from '@belay/wire';
import * as z from 'zod/mini';

const MAX_LOG_BYTES = 1024 * 1024;

const programSchema = z.object({
  build: buildSchema,
  runtime: z.string(),
  flags: z.array(z.string()),
  script: z.string(),
});
/** A copy of belay, and how to run it. */
export type Program = z.infer<typeof programSchema>;

/** A refusal, as one process tells it to another. */
export const verdictSchema = z.object({ code: z.string(), message: z.string(), final: z.boolean() });

/** The newest that has used this BELAY_HOME so far. */
export const recordedProgram = (home: Home): Program | undefined => readRecord(home.run('newest.json'), programSchema);

/** Records this program if it is the newest, and returns the one that is. */
export function newestProgram(home: Home, own: Program): Program {
  const known = recordedProgram(home);
  // A script at our own path has been replaced by us, whichever way the versions went.
  const stands = known && known.script !== own.script && existsSync(known.script) && existsSync(known.runtime);
  if (stands && isNewer(known.build, own.build)) return known;
  if (JSON.stringify(known) === JSON.stringify(programSchema.parse(own))) return own;
  try {
    writeRecord(home.run('newest.json'), own);
  } catch {
    // With a full disk an older window may start its own engine, and this one will replace it again.
  }
  return own;
}

/** Runs belay in the background, past the end of this process. Resolves once it calls `reportStart`, or rejects. */
export function launch(
  home: Home,
  { runtime, flags, script }: Program,
  args: readonly string[],
  cwd = '/',
): Promise<void> {
  const log = openLog(home.engineLog);
  const env = { ...process.env, BELAY_HOME: home.root };
  const child = spawn(runtime, [...flags, script, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', log],
  });
  if (log !== 'ignore') closeSync(log);
  child.unref();
  return new Promise((resolve, reject) => {
    let said = '';
    const failed = (): void => reject(refusals.engineDidNotStart(home.engineLog));
    child.once('error', failed);
    child.once('close', failed);
    child.stdout?.on('data', (chunk) => {
      said += chunk;
      if (!said.endsWith('\n')) return;
      child.stdout?.destroy();
      const verdict = verdictSchema.safeParse(JSON.parse(said.trim().split('\n').at(-1) ?? '')).data;
      if (verdict) reject(new Refusal(verdict.code, verdict.message, verdict.final));
      else resolve();
    });
  });
}

/** For a launched process, once: tells its launcher that it is ready, or why it never will be. */
export function reportStart(why?: Refusal): void {
  // The launcher may be gone already.
  process.stdout.on('error', () => {});
  process.stdout.write(`${JSON.stringify({ code: why?.code, message: why?.message, final: why?.final })}\n`);
}

function openLog(path: string): number | 'ignore' {
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
    return openSync(path, 'a', 0o600);
  } catch {
    return 'ignore';
  }
}
