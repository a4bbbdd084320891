// Fuzzes what a hook prints. Any output must be read, and whatever else is in it, a denial must not let the call run.
import assert from 'node:assert/strict';
import { readReply, toFinding } from '@belay/guard/hooks';
import type { Attempt, Target } from '../target.ts';

const HOOK = {
  event: 'PreToolUse',
  matcher: '',
  command: 'check.sh',
  seconds: 5,
  path: '/app/.claude/settings.json',
  origin: 'settings',
  isOwn: true,
} as const;
const ROOTS = {
  workspace: '/app',
  folder: '/home/.belay/one',
  belayHome: '/home/.belay',
  userHome: '/home',
  added: [],
};
const OUTPUT = {
  continue: true,
  stopReason: 'Enough',
  systemMessage: 'Checked',
  permissionDecision: 'allow',
  reason: 'A rule',
  hookSpecificOutput: { permissionDecision: 'ask', permissionDecisionReason: 'Unsure', additionalContext: 'A fact' },
  updatedInput: null,
};
const PIECES = [
  '{',
  '}',
  '[',
  ']',
  '"',
  ',',
  '\\',
  '\n',
  ' ',
  '\0',
  '\x1b',
  '\x1b[',
  '\x1b]',
  ';',
  '1',
  'Error',
  ': ',
  '😀',
];
/** The limit on a hook's text, with room for the sentence around it. */
const MAX_SENTENCE = 10_500;

export const target: Target = (): Attempt => (mangler) => {
  const isDenial = mangler.chance(0.3);
  const depth = mangler.oneOf([1, 1, 1, 30_000]);
  const json = JSON.stringify({ ...mangler.json(OUTPUT), ...(isDenial && { decision: 'block' }) });
  const printed = mangler.chance(0.1) ? json.replace(/null}$/, `${'['.repeat(depth)}${']'.repeat(depth)}}`) : json;
  const stdout = isDenial || mangler.chance(0.5) ? printed : mangler.text(printed, PIECES);
  const status = mangler.oneOf([0, 0, 1, 2]);
  const reply = readReply(HOOK, { status, stdout, stderr: mangler.text('at main\nTypeError: no\n', PIECES) });
  const finding = toFinding([reply], ROOTS);
  if (status === 2) assert.equal(finding?.decision, 'deny');
  if (isDenial) assert.ok(finding?.decision === 'deny' || finding?.byHand, 'a denial was lost');
  for (const text of [finding?.sentence, reply.context, reply.message]) assert.ok((text ?? '').length < MAX_SENTENCE);
  return reply.failure ? 'no answer' : (finding?.decision ?? 'no finding');
};
