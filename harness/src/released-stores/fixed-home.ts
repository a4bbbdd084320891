// A machine whose home has the same path wherever it is unpacked, since checkpoints and worktrees are stored by path.
import type { MachineOptions } from '../machine.ts';
import { need } from '../programs/need.ts';

/** Any folder that every Linux has will do. */
const MOUNT_POINT = '/media';

/** `home` is mounted as the machine's home, and its folder `app` is the workspace. */
export const withHome = (home: string, env: MachineOptions['env'] = {}): MachineOptions => ({
  env: { ...env, HOME: MOUNT_POINT },
  under: [
    ...[need('bwrap'), '--die-with-parent', '--dev-bind', '/', '/'],
    ...['--bind', home, MOUNT_POINT, '--chdir', `${MOUNT_POINT}/app`],
  ],
});
