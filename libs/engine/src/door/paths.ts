// What `@` could become.
import { listPaths } from '@belay/workspace';
import { beating } from './beating.ts';
import type { Method } from './method.ts';

const MOST_OFFERED = 50;

export const paths: Method<'paths'> = async (call, { conversation, query }) => {
  const { store, home, userHome, settings } = call.engine.options;
  const { workspace } = store.named(conversation);
  const list = (signal: AbortSignal): Promise<string[]> => {
    const environment = { ...settings(call.visitor.origin.environment), HOME: userHome, BELAY_HOME: home.root };
    return listPaths(workspace, environment, signal);
  };
  const index = await beating(call, () => call.engine.paths.get(workspace, list));
  call.stream.send({ type: 'paths', paths: index.best(query, MOST_OFFERED) });
};
