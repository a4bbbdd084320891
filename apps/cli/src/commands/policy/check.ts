// `belay policy check`: shows the verdict that a call would get here. It runs nothing and writes no receipt.

import { existsSync } from 'node:fs';
import { parseMode } from '@belay/conversation';
import { Store } from '@belay/engine';
import { createDryRunCall, describeUnenforced, explainVerdict, rootsOf } from '@belay/guard';
import { hostOf } from '@belay/notes';
import { systemClock } from '@belay/wire';
import type { Context } from '../../context.ts';
import { createNoteService } from '../../note-service.ts';
import { print, printJson, remark } from '../../output.ts';
import { isSandboxOff, trySandbox } from '../../sandboxing.ts';
import { withGuard } from '../../with-guard.ts';

interface Flags {
  readonly content?: string;
  readonly json?: boolean;
}

export async function policyCheck(context: Context, tool: string, words: string[], flags: Flags): Promise<undefined> {
  const roots = rootsOf(context.home, context.folder);
  const settings = context.settings();
  const mode = parseMode(settings.BELAY_MODE);
  const contained = mode === 'plan' ? 'read-only' : 'workspace';
  const isSandboxed = tool === 'bash' && !isSandboxOff(settings);
  const call = createDryRunCall({
    mode: mode === 'full' ? undefined : mode,
    sandbox: isSandboxed ? ((await trySandbox(context, roots.workspace))?.containment ?? contained) : undefined,
    tool,
    subject: words.join(' '),
    content: flags.content,
    roots,
    grants: readGrants(context, roots.workspace),
    findPeerHost: (to) => hostOf(createNoteService(context).address({ to }).route),
  });
  await withGuard(context, async (guard) => {
    const verdict = await guard.check(call);
    const { decision, rule } = verdict;
    const unenforced = describeUnenforced(await guard.policies(roots.workspace));
    if (flags.json) return printJson({ decision, rule, sentence: explainVerdict(verdict).join(' '), unenforced });
    for (const sentence of unenforced) remark(sentence);
    print([decision, ...explainVerdict(verdict)].join('\n'));
  });
}

function readGrants({ home }: Context, workspace: string): string[] {
  if (!existsSync(home.engineStore)) return [];
  const store = Store.open(home.engineStore, systemClock);
  try {
    return store.grants.rulesFor({ id: '', workspace });
  } finally {
    store.close();
  }
}
