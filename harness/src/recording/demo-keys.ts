// A user's way through `belay demo`, which the README's recording and the demo's test both take.
import type { Screen } from '../screen.ts';

/** `read` is called whenever a user would stop to read the screen, with about how many seconds that takes. */
export async function walkThroughDemo(screen: Screen, read: (seconds: number) => unknown): Promise<void> {
  const step = async (shown: string | RegExp, seconds: number, keys: string): Promise<void> => {
    await screen.shows(shown);
    await read(seconds);
    screen.type(keys);
  };
  await step('Press Enter for the board', 5, '\r');
  await step(/▸ waiting +tag the last release.*done +fix the failing test/s, 3, '\x1b[B');
  await step(/▸ done/, 1, '\r');
  await step(/1 file, .* · ctrl-r\n/, 4, '\x12');
  await step(/In the turn.*\+ +tr -d/s, 4, 'Q');
  await screen.loses(/In the turn/);
  await step('? for keys', 0.5, '\x04');
  await step('Go ahead?', 2, 'y');
  await step('Go ahead? [y/N] y', 0.5, '\r');
  await screen.shows('That was the demo');
}
