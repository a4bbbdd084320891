// Opens a window for one test, on an emulator and a clock that moves only when told.
import type { View } from '@belay/client';
import type { Cancel, Clock } from '@belay/wire';
import { onTestFinished } from 'vitest';
import { createTerminal, type TerminalOptions } from '../window/window.ts';
import { Emulator } from './emulator.ts';
import { ScriptedSurface } from './scripted-surface.ts';

class ManualClock implements Clock {
  readonly timers = new Set<{ at: number; run: () => void }>();
  #now = 0;

  now(): number {
    return this.#now;
  }

  after(ms: number, run: () => void): Cancel {
    const timer = { at: this.#now + ms, run };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  advance(ms: number): void {
    this.#now += ms;
    for (const timer of [...this.timers]) if (timer.at <= this.#now && this.timers.delete(timer)) timer.run();
  }
}

export function open(
  view: Partial<View> = {},
  { terminal = new Emulator(), ...options }: TerminalOptions & { terminal?: Emulator } = {},
): { surface: ScriptedSurface; terminal: Emulator; clock: ManualClock; done: Promise<void> } {
  const surface = new ScriptedSurface(view);
  const clock = new ManualClock();
  const done = createTerminal({ terminal, clock, colour: true, ...options }).run(surface);
  onTestFinished(() => {
    surface.set({ ended: {} });
    return done;
  });
  return { surface, terminal, clock, done };
}

export function count(text: string, part: string): number {
  return text.split(part).length - 1;
}
