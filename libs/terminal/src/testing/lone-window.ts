// A window on this process's own terminal, for tests of how a process ends. Sending a message crashes it.
import { runTerminal } from '../window.ts';
import { ScriptedSurface } from './scripted-surface.ts';

const surface = new ScriptedSurface();
surface.enter = (): void => {
  throw new Error('planted crash');
};
await runTerminal(surface);
console.log(surface.asked.join());
