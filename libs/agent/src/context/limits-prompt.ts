// The part of the system prompt that tells the model its mode, its sandbox and the policies (X2, X5).
import { type Mode, PLAN_TOOL } from '@belay/conversation';
import type { Limits } from '../sandbox.ts';

const MODE_PROMPTS: Readonly<Record<Mode, string>> = {
  plan: `Change nothing. Investigate with the tools and with commands that only read. If the task calls for changes, \
end by calling ${PLAN_TOOL}.`,
  ask: 'Each edit and each command waits for the person to allow it.',
  auto: 'Edits in the workspace go ahead without a question.',
  full: 'Commands run on the machine itself, unchecked, and may do what cannot be undone. Take care.',
};

const SANDBOX = `Commands run in a sandbox. They can write the workspace, and a private ~ and /tmp that last for this \
conversation. They can read the system and the installed toolchains, but not the person's other files. .git, settings \
that run code, and large files or folders that git ignores are read-only. Commands share a loopback of their own, and \
a port that a job listens on is mirrored for the person. The network is an HTTP proxy, which asks the person about \
each new host. When you need more, run the command with the least access that will do, and a reason. A commit needs \
access.git. Each request may wait a long time for the person, so do first what needs none, and combine the rest.`;

const NO_SANDBOX = 'There is no sandbox, so a command may wait for the person to allow it.';

export function describeLimits({ mode, isSandboxed, rules }: Limits): string {
  const sandbox = isSandboxed ? SANDBOX : mode === 'full' ? [] : NO_SANDBOX;
  const policy =
    rules.length > 0 ? ['A policy applies, and no answer can override it.', ...rules.map((rule) => `- ${rule}`)] : [];
  return ['# Limits', `The mode is ${mode}. ${MODE_PROMPTS[mode]}`, sandbox, policy].flat().join('\n');
}
