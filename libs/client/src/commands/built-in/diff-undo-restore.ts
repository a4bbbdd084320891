// /diff, /undo and /restore, which the engine runs as tasks.
import { sanitizeLine } from '../../text/sanitize.ts';
import { ago } from '../../text/time.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command } from '../command.ts';

export const diff: Command = {
  name: 'diff',
  description: 'show what this conversation changed; "last" for its last change',
  run: ({ task }, argument) => task('diff', argument),
};

export const undo: Command = {
  name: 'undo',
  description: 'take back the last turn that changed the workspace',
  run: ({ task }, argument) => task('undo', argument),
};

export const restore: Command = {
  name: 'restore',
  description: 'put the workspace back to a checkpoint',
  async run({ remoteFiles, task, prompt, say }, argument): Promise<void> {
    if (argument !== '') return task('restore', argument);
    prompt('/restore ');
    if (!remoteFiles.reachable)
      say(`The checkpoints are on ${remoteFiles.machine}: try again when the connection is back.`);
    else if ((await remoteFiles.checkpoints()).length === 0) say('No turn has changed the workspace yet.');
  },
  async complete({ remoteFiles }, argument): Promise<Completion[]> {
    const checkpoints = remoteFiles.reachable ? await remoteFiles.checkpoints().catch(() => []) : [];
    const wanted = argument.trim().toLowerCase();
    // Enter picks the first completion, so a typed number must match only that checkpoint.
    const matches = checkpoints.filter(({ number, gist }) =>
      /^\d+$/.test(wanted) ? String(number) === wanted : gist.toLowerCase().includes(wanted),
    );
    return matches.map(({ number, gist, at }) => ({
      text: `/restore ${number}`,
      label: `${number} · ${ago(at)}`,
      description: `before “${sanitizeLine(gist)}”`,
      next: 'run',
    }));
  },
};
