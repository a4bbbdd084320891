// A window on this process's own terminal, for tests of how a process ends. Sending a message makes it crash.
import { createTerminal } from '../window/window.ts';
import { ScriptedSurface } from './scripted-surface.ts';

const surface = new ScriptedSurface();
surface.enter = (): void => {
  throw new Error('planted crash');
};
await createTerminal().run(surface);
console.log(surface.calls.join());
