// `nx run harness:record`: runs `belay demo` in a terminal, and writes the README's recording of it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Machine } from '../machine.ts';
import { ROOT } from '../repo-root.ts';
import { AnimatedSvg } from './animated-svg.ts';
import { walkThroughDemo } from './demo-keys.ts';

const FILE = join(ROOT, 'docs', 'guide', 'demo.svg');
const FRAME_MS = 125;
const LAST_FRAME_MS = 5_000;

const machine = new Machine({ env: { COLORTERM: 'truecolor' } });
delete machine.env.BELAY_SANDBOX;
try {
  const screen = machine.window(['demo'], { columns: 100, rows: 24 });
  const svg = new AnimatedSvg(screen.terminal);
  setInterval(() => svg.capture(), FRAME_MS).unref();
  await walkThroughDemo(screen, (seconds) => sleep(seconds * 1_000));
  await Promise.all([screen.exited, sleep(LAST_FRAME_MS)]);
  writeFileSync(FILE, svg.finish('belay demo: a task is started, seen on the board, reviewed and applied'));
  console.log(`Wrote ${FILE}`);
} finally {
  await machine.close();
}
