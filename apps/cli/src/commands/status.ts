// `belay status`.
import { GUARD_SEES, installedAgents } from '@belay/acp';
import { undelivered } from '@belay/client';
import { ago } from '@belay/client/time';
import { SqliteDeviceStore } from '@belay/files';
import { guardStatus } from '@belay/guard';
import type { Context } from '../context.ts';
import { withGuard, workspaceOf } from '../guarded.ts';
import { print, printJson, proseTable, shortenId } from '../output.ts';
import { describeEngine, statusOf } from './engine.ts';
import { rowOf } from './ls.ts';
import { guardRows } from './status-guard.ts';

const PREVIEW_LENGTH = 60;

export async function status(context: Context, { json }: { readonly json?: boolean }): Promise<undefined> {
  const shelf = new SqliteDeviceStore(context.home);
  const [engine, unsent] = await Promise.all([statusOf(context), undelivered(shelf).finally(() => shelf.close())]);
  const guarded = await withGuard(context, (guard) => guardStatus(guard, workspaceOf(context)));
  const agents = installedAgents(context.settings());
  if (json) {
    printJson({ engine: engine ?? null, unsent, agents, ...guarded });
    return;
  }
  const serving = engine?.serving;
  const relay =
    serving && `${serving.down ? 'reconnecting to' : 'serving through'} ${serving.relay} as ${serving.name}`;
  const rows = [
    ['engine', describeEngine(engine)],
    ['relay', `${relay ?? 'not serving'}${serving?.down ? `. ${serving.down}` : ''}`],
    ...(engine?.active ?? []).map((summary) => {
      const [id, state = '', , workspace, title] = rowOf(summary, true);
      return [state, `${id} in ${workspace}: ${title}`];
    }),
    ...guarded.questions.map(({ conversation, tool, rule, at }) => {
      return [
        'question',
        `${tool}${conversation ? ` in ${shortenId(conversation)}` : ''}, asked ${ago(at)} (rule ${rule})`,
      ];
    }),
    ...unsent.map(({ machine, conversation, at, text }) => {
      const preview = [...text.slice(0, 2 * PREVIEW_LENGTH)].slice(0, PREVIEW_LENGTH).join('');
      return ['waiting to send', `to ${shortenId(conversation)} on ${machine}, written ${ago(at)}: ${preview}`];
    }),
    ['other agents', `${agents.join(', ') || 'none found'}; ${GUARD_SEES}`],
    ...guardRows(guarded),
  ];
  print(proseTable(rows));
}
