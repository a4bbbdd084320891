// A guest in a terminal, for the tests of sharing.
import type { Machine } from '../machine.ts';
import type { Screen } from '../screen.ts';

interface Invitation {
  readonly link: string;
  readonly code: string;
}

/** Runs `belay watch`, and types the code when it asks. */
export async function watch(machine: Machine, { link, code }: Invitation, name: string): Promise<Screen> {
  const window = machine.window(['watch', link, '--name', name]);
  await window.shows('The code that came with the link:');
  window.type(`${code}\r`);
  return window;
}

/** The screen must be wide enough for the link to fit on a line. */
export async function readInvitation(screen: Screen): Promise<Invitation> {
  const pattern = /link +(http\S+)\s+code +(\d\d-\d{3}-\d{3})/;
  await screen.shows(pattern);
  const [, link = '', code = ''] = pattern.exec(screen.text) ?? [];
  return { link, code };
}
