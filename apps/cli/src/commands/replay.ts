// `belay replay`.
import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseSpan, sanitize } from '@belay/client';
import {
  formatAuditTotals,
  formatReceipt,
  formatUnfinishedCall,
  guardRefusals,
  type Replay,
  replayExport,
  replayLog,
  type UnfinishedCall,
} from '@belay/guard';
import { causeOf, keysPath } from '@belay/home';
import type { Context } from '../context.ts';
import { print, remark, tildify } from '../output.ts';
import { withGuard } from '../with-guard.ts';

const BATCH_LENGTH = 4 * 1024;

interface Flags {
  readonly json?: boolean;
  readonly file?: string;
}

export async function replay(context: Context, span: string | undefined, { json, file }: Flags): Promise<number> {
  if (span !== undefined && file !== undefined) throw guardRefusals.spanWithFile();
  const since = span === undefined ? undefined : Date.now() - readSpan(span);
  const keys = keysPath(context.home.root);
  return withGuard(context, async (guard) => {
    const signedHere = file !== undefined || !guard.log.isEmpty();
    if (signedHere && !existsSync(keys)) throw guardRefusals.noKey(tildify(keys));
    if (file !== undefined) return printAudit(replayExport(guard.log.signer, readLines(context, file)), json, []);
    guard.abandonOrphanedCalls();
    return printAudit(replayLog(guard.log, since), json, guard.unfinished());
  });
}

function readSpan(span: string): number {
  const ms = parseSpan(span);
  if (ms === undefined) throw guardRefusals.badSpan(span);
  return ms;
}

async function* readLines({ hasRemoteUser }: Context, file: string): AsyncGenerator<string> {
  try {
    // A remote user's file is on their own machine, and arrives on standard input.
    const input = file === '-' || hasRemoteUser ? process.stdin : createReadStream(file);
    yield* createInterface({ input, crlfDelay: Infinity });
  } catch (error) {
    throw guardRefusals.unreadable(file, causeOf(error));
  }
}

async function printAudit(
  { audit, checked }: Replay,
  json: boolean | undefined,
  open: readonly UnfinishedCall[],
): Promise<number> {
  let batch = '';
  // Wait for each write, so that output does not pile up in memory when the reader is slow.
  const flush = (): Promise<unknown> => {
    const text = batch;
    batch = '';
    return new Promise((resolve) => process.stdout.write(text, resolve));
  };
  for await (const each of checked) {
    if (json && each.fault) remark(formatReceipt(each));
    if (!json || each.line) batch += `${sanitize(json ? each.line : formatReceipt(each))}\n`;
    if (batch.length > BATCH_LENGTH) await flush();
  }
  await flush();
  const isValid = audit.totals.invalid === 0;
  // Do not sign a damaged export, because the signed head would make it look valid.
  if (json && isValid) print(audit.signExportHead());
  const printSummary = json ? remark : print;
  for (const call of open) printSummary(formatUnfinishedCall(call));
  printSummary(formatAuditTotals(audit.totals));
  return isValid ? 0 : 1;
}
