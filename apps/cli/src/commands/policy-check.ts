// `belay policy check`: shows the verdict that a call would get here. It runs nothing and writes no receipt.
import { existsSync } from 'node:fs';
import { Store } from '@belay/engine';
import { explain, placeOf, trialCall, unenforcedIn } from '@belay/guard';
import { hostOf } from '@belay/notes';
import { systemClock } from '@belay/wire';
import type { Context } from '../context.ts';
import { withGuard } from '../guarded.ts';
import { print, printJson, remark } from '../output.ts';
import { postOf } from '../post.ts';

interface Flags {
  readonly content?: string;
  readonly json?: boolean;
}

export async function policyCheck(context: Context, tool: string, words: string[], flags: Flags): Promise<undefined> {
  const place = placeOf(context.home, context.folder);
  const call = trialCall({
    tool,
    subject: words.join(' '),
    content: flags.content,
    place,
    grants: grantsIn(context, place.workspace),
    hostOf: (to) => hostOf(postOf(context).address({ to }).route),
  });
  await withGuard(context, async (guard) => {
    const ruling = await guard.check(call);
    const { decision, rule } = ruling;
    const unenforced = unenforcedIn(await guard.policies(place.workspace));
    if (flags.json) return printJson({ decision, rule, sentence: explain(ruling).join(' '), unenforced });
    for (const sentence of unenforced) remark(sentence);
    print([decision, ...explain(ruling)].join('\n'));
  });
}

function grantsIn({ home }: Context, workspace: string): string[] {
  if (!existsSync(home.engineStore)) return [];
  const store = Store.open(home.engineStore, systemClock);
  try {
    return store.ledger({ id: '', workspace }).grants();
  } finally {
    store.close();
  }
}
