// /fork: continues in a copy of the conversation.
import { commandRefusals } from '@belay/wire';
import type { Completion } from '../../view/surface-api.ts';
import type { Command, CommandContext } from '../command.ts';

const WORKTREE = '--worktree';

export const fork: Command = {
  name: 'fork',
  description: `continue in a copy of this conversation; ${WORKTREE} copies the files too`,
  run(context, argument): Promise<void> {
    if (argument !== '' && argument !== WORKTREE) throw commandRefusals.usage('fork', `${WORKTREE}, or nothing`);
    return forkAndSwitch(context, argument === WORKTREE);
  },
  async complete(_, argument): Promise<Completion[]> {
    return WORKTREE.startsWith(argument) ? [{ text: `/fork ${WORKTREE}`, label: WORKTREE, next: 'run' }] : [];
  },
};

async function forkAndSwitch({ window, queries, view, say }: CommandContext, worktree: boolean): Promise<void> {
  if (worktree) say('Making a worktree…');
  const forked = await queries.one({ type: 'fork', conversation: view.conversation, worktree }, 'forked');
  say('');
  // The user may have switched to another conversation meanwhile.
  if (window.session.replica.about.conversation !== view.conversation) return;
  await window.switchTo(forked.conversation, forked.workspace);
}
