// `belay status`.
import { GUARD_SEES, installedAgents } from '@belay/acp';
import { undelivered } from '@belay/client';
import { ago } from '@belay/client/time';
import { SqliteDeviceStore } from '@belay/files';
import { readGuardStatus } from '@belay/guard';
import type { Context } from '../context.ts';
import { formatProseTable, print, printJson, shortenId } from '../output.ts';
import { currentWorkspace, withGuard } from '../with-guard.ts';
import { describeEngine, fetchEngineStatus } from './engine/status.ts';
import { formatConversationRow } from './ls.ts';
import { formatGuardRows } from './status-guard.ts';

const PREVIEW_LENGTH = 60;

export async function status(context: Context, { json }: { readonly json?: boolean }): Promise<undefined> {
  const deviceStore = new SqliteDeviceStore(context.home);
  const [engine, unsent] = await Promise.all([
    fetchEngineStatus(context),
    undelivered(deviceStore).finally(() => deviceStore.close()),
  ]);
  const guarded = await withGuard(context, (guard) => readGuardStatus(guard, currentWorkspace(context)));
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
      const [id, state = '', , workspace, title] = formatConversationRow(summary, true);
      return [state, `${id} in ${workspace}: ${title}`];
    }),
    ...guarded.questions.map(({ conversation, tool, rule, at }) => {
      const where = conversation ? ` in ${shortenId(conversation)}` : '';
      return ['question', `${tool}${where}, asked ${ago(at)} (rule ${rule})`];
    }),
    ...unsent.map(({ machine, conversation, at, text }) => {
      const preview = [...text.slice(0, 2 * PREVIEW_LENGTH)].slice(0, PREVIEW_LENGTH).join('');
      return ['waiting to send', `to ${shortenId(conversation)} on ${machine}, written ${ago(at)}: ${preview}`];
    }),
    ['other agents', `${agents.join(', ') || 'none found'}; ${GUARD_SEES}`],
    ...formatGuardRows(guarded),
  ];
  print(formatProseTable(rows));
}
