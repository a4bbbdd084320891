// Shows what an apply would change, and asks whether to go ahead.
import type { ApplyQuestion } from '@belay/checkpoints/apply-here';
import { showInvisibles } from '@belay/client/sanitize';
import { canConfirm, confirm } from './confirm.ts';
import { print, remark } from './output.ts';

/** Without a terminal, the answer is no. */
export async function askToApply({ title, diff }: ApplyQuestion, signal?: AbortSignal): Promise<boolean> {
  print(showInvisibles(diff.replaceAll('\r\n', '\n')));
  remark(showInvisibles(title));
  return canConfirm() && (await confirm('Go ahead?', signal)) === true;
}
