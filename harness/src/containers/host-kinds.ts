// The kinds of container. Each is built from the stage of the same name in containers/e2e/Dockerfile.
import type { Artifact } from './run/artifacts.ts';

interface HostProfile {
  readonly user: string;
  /** The working directory for commands and relative paths. */
  readonly folder: string;
  readonly artifacts: readonly Artifact[];
}

export type HostKind = 'bare' | 'engine' | 'relay' | 'surface';

export const HOST_KINDS: Readonly<Record<HostKind, HostProfile>> = {
  bare: { user: 'bea', folder: '/home/bea/app', artifacts: ['model'] },
  engine: { user: 'dev', folder: '/home/dev/app', artifacts: ['belay', 'model'] },
  relay: { user: 'relay', folder: '/home/relay', artifacts: ['worker'] },
  surface: { user: 'guest', folder: '/home/guest', artifacts: ['belay'] },
};
