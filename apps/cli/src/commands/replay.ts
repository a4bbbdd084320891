// `belay replay`.
import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { sanitize } from '@belay/client';
import {
  describeTally,
  guardRefusals,
  type Replay,
  replayExport,
  replayLog,
  traceOf,
  traceOfOpen,
  type Unfinished,
} from '@belay/guard';
import { causeOf, keysPath } from '@belay/home';
import type { Context } from '../context.ts';
import { withGuard } from '../guarded.ts';
import { print, remark, tilde } from '../output.ts';

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3_600, d: 86_400, w: 604_800 };
const BATCH_LENGTH = 4 * 1024;

interface Flags {
  readonly json?: boolean;
  readonly file?: string;
}

export async function replay(context: Context, span: string | undefined, { json, file }: Flags): Promise<number> {
  if (span !== undefined && file !== undefined) throw guardRefusals.spanOfFile();
  const since = span === undefined ? undefined : Date.now() - secondsIn(span) * 1000;
  const keys = keysPath(context.home.root);
  return withGuard(context, async (guard) => {
    const signedHere = file !== undefined || !guard.log.isEmpty();
    if (signedHere && !existsSync(keys)) throw guardRefusals.noKey(tilde(keys));
    if (file !== undefined) return show(replayExport(guard.log.signer, linesOf(file)), json, []);
    guard.sweep();
    return show(replayLog(guard.log, since), json, guard.unfinished());
  });
}

function secondsIn(span: string): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(span.toLowerCase()) ?? [];
  const seconds = UNIT_SECONDS[unit];
  if (!seconds) throw guardRefusals.badSpan(span);
  return Number(number) * seconds;
}

async function* linesOf(file: string): AsyncGenerator<string> {
  try {
    yield* createInterface({ input: file === '-' ? process.stdin : createReadStream(file), crlfDelay: Infinity });
  } catch (error) {
    throw guardRefusals.unreadable(file, causeOf(error));
  }
}

async function show(
  { audit, checked }: Replay,
  json: boolean | undefined,
  open: readonly Unfinished[],
): Promise<number> {
  let batch = '';
  // Wait for each write, so that output does not pile up in memory when the reader is slow.
  const flush = (): Promise<unknown> => {
    const text = batch;
    batch = '';
    return new Promise((resolve) => process.stdout.write(text, resolve));
  };
  for await (const each of checked) {
    if (json && each.fault) remark(traceOf(each));
    if (!json || each.line) batch += `${sanitize(json ? each.line : traceOf(each))}\n`;
    if (batch.length > BATCH_LENGTH) await flush();
  }
  await flush();
  const sound = audit.tally.invalid === 0;
  // Do not sign a damaged export, because the signed head would make it look valid.
  if (json && sound) print(audit.exportedHead());
  const say = json ? remark : print;
  for (const call of open) say(traceOfOpen(call));
  say(describeTally(audit.tally));
  return sound ? 0 : 1;
}
