// What a window gives to the code that moves and follows its conversation.
import type { Advice } from '../text/describe-error.ts';
import type { Notices } from '../view/notices.ts';
import type { Window } from '../window/window.ts';
import type { WindowOptions } from '../window/window-options.ts';
import type { DirectoryEntry, MachineDirectory } from './machine-directory.ts';

export interface MoveContext extends Pick<WindowOptions, 'store' | 'clock' | 'machines'> {
  readonly window: Window;
  readonly directory: MachineDirectory;
  readonly notices: Notices;
  advice(): Advice | undefined;
  /** Ends the window. */
  arrived(machine: DirectoryEntry, notice: string): void;
}
