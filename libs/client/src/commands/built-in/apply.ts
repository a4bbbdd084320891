// /apply. A terminal applies a remote conversation's changes to the checkout on its own device. Otherwise, and with
// --there, the engine runs it as a task, for the main checkout on its machine.
import { final } from '@belay/wire';
import type { Command } from '../command.ts';

const FLAGS = ['--markers', '--undo', '--yes', '--there'];

export const apply: Command = {
  name: 'apply',
  description: "merge this conversation's changes into your checkout",
  async run({ task, session, host, say }, argument): Promise<void> {
    const words = argument.split(/\s+/).filter(Boolean);
    const [markers = false, undo = false, yes = false, there] = FLAGS.map((flag) => words.includes(flag));
    const { engine, machine, machineName = machine } = session.context;
    const { conversation } = session.replica.about;
    if (there || !machineName || !host.applyHere) {
      const sent = task('apply', words.filter((word) => word !== '--there').join(' '));
      if (machineName && !there && !undo) {
        const option = session.context.machineOption ?? `--at ${machineName}`;
        const command = `belay apply ${conversation.slice(0, 8)} ${option}`;
        say(`This applies on ${machineName}. For a checkout on another machine, run \`${command}\` in it.`);
      }
      return sent;
    }
    if (words.some((word) => !FLAGS.includes(word)) || (undo && markers))
      throw final('usage', '/apply takes --markers, --undo, --yes or --there, or nothing.');
    if (!undo) say(`Fetching the changes from ${machineName}…`);
    const greeting = engine.state.state === 'connected' ? engine.greeting : undefined;
    say(await host.applyHere({ conversation, machine: machineName, flags: { markers, undo, yes }, greeting }));
  },
};
