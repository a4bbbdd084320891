// `belay doctor`. It does not start an engine or spend any tokens.
import { messageOf } from '@belay/wire';
import type { Context } from '../context.ts';
import { formatProseTable, print, printJson } from '../output.ts';
import { CHECKS, type Diagnosis } from './doctor-checks.ts';

export async function doctor(context: Context, { json }: { readonly json?: boolean }): Promise<number> {
  const checks = await Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      // A refusal's message already gives the cause and the fix.
      const found = await check(context).catch((error): Diagnosis => ({ status: 'fail', detail: messageOf(error) }));
      return { name, ...found };
    }),
  );
  const ok = checks.every(({ status }) => status !== 'fail');
  const rows = checks.map(({ name, status, detail }) => [status === 'fail' ? 'FAIL' : status, name, detail]);
  if (json) printJson({ ok, checks });
  else print(formatProseTable(rows));
  return ok ? 0 : 1;
}
