// The program that ssh runs for a prompt: it hands the prompt to the belay that dialled, and prints the answer.
import { connect } from 'node:net';
import { nextLine } from '../lines.ts';
import type { Asked } from './prompts.ts';

/** Resolves with the exit status. */
export async function askpass(text: string): Promise<number> {
  const { BELAY_ASK_SOCKET: path = '', SSH_ASKPASS_PROMPT: kind } = process.env;
  const socket = connect({ path }).on('error', () => {});
  socket.write(`${JSON.stringify({ text, kind } satisfies Asked)}\n`);
  const answer = await nextLine(socket);
  socket.destroy();
  // To ssh an empty answer is a yes.
  if (answer === undefined || (kind === 'confirm' && answer !== 'yes')) return 1;
  process.stdout.write(`${answer}\n`);
  return 0;
}
