// The program that ssh runs as SSH_ASKPASS. It forwards the prompt to the window, and prints the user's answer.
import { connect } from 'node:net';
import { readLine } from '../../read-line.ts';
import type { AskpassRequest } from './askpass-server.ts';

/** Resolves with the exit status. */
export async function askpass(text: string): Promise<number> {
  const { BELAY_ASK_SOCKET: path = '', SSH_ASKPASS_PROMPT: kind } = process.env;
  const socket = connect({ path }).on('error', () => {});
  socket.write(`${JSON.stringify({ text, kind } satisfies AskpassRequest)}\n`);
  const answer = await readLine(socket);
  socket.destroy();
  // ssh would take an empty answer to a confirmation as a yes, so a no must be a failing exit status.
  if (answer === undefined || (kind === 'confirm' && answer !== 'yes')) return 1;
  process.stdout.write(`${answer}\n`);
  return 0;
}
