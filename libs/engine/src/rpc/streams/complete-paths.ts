// Suggests workspace paths for what the user has typed after an `@`.
import { listPaths } from '@belay/workspace';
import type { StreamHandler } from '../handler.ts';

const MAX_SUGGESTIONS = 50;

type Needs = 'store' | 'home' | 'userHome' | 'settings' | 'pathCache';

export const completePaths: StreamHandler<'paths', Needs> = async (context, { conversation, query }) => {
  const { store, home, userHome, settings, pathCache, caller, stream } = context;
  const { workspace } = store.getByPrefix(conversation);
  const list = (signal: AbortSignal): Promise<string[]> => {
    const environment = { ...settings(caller.origin.environment), HOME: userHome, BELAY_HOME: home.root };
    return listPaths(workspace, environment, signal);
  };
  const paths = await caller.withHeartbeat(() => pathCache.get(workspace, list));
  stream.send({ type: 'paths', paths: paths.best(query, MAX_SUGGESTIONS) });
};
