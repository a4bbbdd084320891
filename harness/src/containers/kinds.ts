// The kinds of container. Each is built from the stage of the same name in containers/e2e/Dockerfile.
import type { Cargo } from './run/cargo.ts';

interface HostKind {
  readonly user: string;
  /** The working directory for commands and relative paths. */
  readonly folder: string;
  readonly cargo: readonly Cargo[];
}

export type Kind = 'bare' | 'engine' | 'relay' | 'surface';

export const KINDS: Readonly<Record<Kind, HostKind>> = {
  bare: { user: 'bea', folder: '/home/bea/app', cargo: ['model'] },
  engine: { user: 'dev', folder: '/home/dev/app', cargo: ['belay', 'model'] },
  relay: { user: 'relay', folder: '/home/relay', cargo: ['worker'] },
  surface: { user: 'guest', folder: '/home/guest', cargo: ['belay'] },
};
