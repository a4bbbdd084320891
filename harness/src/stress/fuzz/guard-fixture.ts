// A workspace and a guard on real files, for the fuzz targets that ask the guard for a ruling. No tool is ever run.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { openGuard, type Ruling } from '@belay/guard';
import { Home } from '@belay/home';
import type { Action, WorkspaceRoots } from '@belay/workspace';

export interface Guarded {
  readonly home: Home;
  readonly roots: WorkspaceRoots;
  rule(tool: string, action: Action): Promise<Ruling>;
}

export function guarded(userHome: string, grants: string[] = [], environment?: NodeJS.ProcessEnv): Guarded {
  const home = new Home({ BELAY_HOME: join(userHome, '.belay') }).prepare();
  const workspace = join(userHome, 'app');
  const roots = { workspace, folder: home.conversation('one'), belayHome: home.root, userHome, added: [] };
  const conversation = { id: 'one', grants };
  const guard = openGuard(home, undefined, environment);
  mkdirSync(workspace);
  return {
    home,
    roots,
    rule: (tool, action) =>
      guard.check({ id: 'call', source: 'chat', tool, args: action, action, roots, conversation }),
  };
}
