// Reads what a hook means by its exit status and its output, as Claude Code defines them.
import { stripVTControlCharacters } from 'node:util';
import { parseJsonLine } from '@belay/workspace/processes';
import * as z from 'zod/mini';
import type { Hook } from './hook.ts';
import type { HookExit } from './process.ts';

const MAX_TEXT = 10_000;
const MAX_QUOTED = 300;
const BLOCKING_STATUS = 2;
/** Node follows this line with a stack and its own version. */
const EXCEPTION = /^\w*Error\b.*: /;
const OBJECTION_KEY = /"(decision|permissionDecision|continue|updatedInput)"/;
const NO_REASON = 'it gave no reason';

export interface HookReply {
  readonly hook: Hook;
  /** The hook blocks what it ran for, and this is why. */
  readonly block?: string;
  /** The hook wants the user to be asked about the call, and this is why. */
  readonly ask?: string;
  /** For the model. */
  readonly context?: string;
  /** For the user. */
  readonly message?: string;
  /** The hook ends the turn, and this is why. */
  readonly halt?: string;
  /** The hook gave no answer. This completes "The hook ...". */
  readonly failure?: string;
}

const text = z.nullish(z.string());
const word = <const Word extends string>(...words: Word[]): z.ZodMiniType<Word | null | undefined> =>
  z.nullish(
    z.pipe(
      z.transform((value) => (typeof value === 'string' ? value.toLowerCase() : value)),
      z.enum(words),
    ),
  );
const decisionFields = {
  permissionDecision: word('allow', 'deny', 'ask', 'defer'),
  permissionDecisionReason: text,
  additionalContext: text,
  updatedInput: z.optional(z.unknown()),
};
/** Many hooks put the fields of `hookSpecificOutput` at the top, and a denial there is still meant as one. */
const outputSchema = z.object({
  ...decisionFields,
  continue: z.nullish(z.boolean()),
  stopReason: text,
  systemMessage: text,
  decision: word('block', 'deny', 'ask', 'approve', 'allow', 'continue'),
  reason: text,
  hookSpecificOutput: z.nullish(z.object(decisionFields)),
});
type Output = z.infer<typeof outputSchema>;

export function readReply(hook: Hook, exit: HookExit): HookReply {
  const reply = interpret(hook, exit);
  if (!hook.isAdvisory) return { hook, ...reply };
  return { hook, context: reply.context ?? reply.block, message: reply.message, failure: reply.failure };
}

function interpret({ event }: Hook, { status, problem, stdout, stderr, hint }: HookExit): Omit<HookReply, 'hook'> {
  const printed = stdout.trim();
  const isJson = printed.startsWith('{') && printed.endsWith('}');
  const parsed = isJson ? outputSchema.safeParse(parseJsonLine(printed)) : undefined;
  const said = parsed?.data ? fromOutput(parsed.data) : findObjection(printed);
  if (status === BLOCKING_STATUS) return { ...said, block: said?.block ?? tidy(stderr) ?? NO_REASON };
  if (problem) return { failure: problem };
  if (said) return said;
  if (parsed) {
    const field = parsed.error?.issues[0]?.path.join('.');
    return { failure: field ? `printed JSON with a wrong ${field}` : 'printed JSON that does not parse' };
  }
  if (status !== 0) {
    const lines = stderr.trim().split('\n');
    const cause = tidy(lines.findLast((line) => EXCEPTION.test(line)) ?? lines.at(-1))?.slice(0, MAX_QUOTED);
    const detail = [cause, hint].filter(Boolean).join('; ');
    return { failure: `exited with status ${status}${detail && ` (${detail})`}` };
  }
  return event === 'UserPromptSubmit' || event === 'SessionStart' ? { context: tidy(printed) } : {};
}

/** A profile's banner or a log line around the JSON must not let through what the hook meant to stop. */
function findObjection(printed: string): Omit<HookReply, 'hook'> | undefined {
  const lines = printed.split('\n').map((line) => line.trim());
  const [first, last] = [lines.findIndex((line) => line[0] === '{'), lines.findLastIndex((line) => line.endsWith('}'))];
  for (const candidate of [lines.slice(first, last + 1).join('\n'), ...lines]) {
    const output = OBJECTION_KEY.test(candidate) && outputSchema.safeParse(parseJsonLine(candidate)).data;
    const said = output ? fromOutput(output) : undefined;
    if (said?.block || said?.ask || said?.halt) return said;
  }
  return undefined;
}

function fromOutput(output: Output): Omit<HookReply, 'hook'> {
  const all = { ...output, ...output.hookSpecificOutput };
  const decisions = [all.permissionDecision, all.decision];
  const reason = tidy(all.permissionDecisionReason) ?? tidy(all.reason);
  // The call would run as the model wrote it, which is not what the hook agreed to.
  const rewrite = all.updatedInput
    ? tidy(`belay does not let a hook change a call, and this one wanted ${describeInput(all.updatedInput)}`)
    : undefined;
  const isBlocked = decisions.includes('deny') || decisions.includes('block');
  return {
    block: isBlocked ? (reason ?? tidy(all.systemMessage) ?? NO_REASON) : undefined,
    ask: rewrite ?? (decisions.includes('ask') || decisions.includes('defer') ? (reason ?? NO_REASON) : undefined),
    context: tidy(all.additionalContext),
    message: tidy(all.systemMessage),
    halt: all.continue === false ? (tidy(all.stopReason) ?? NO_REASON) : undefined,
  };
}

function describeInput(input: unknown): string {
  try {
    return JSON.stringify(input);
  } catch {
    return 'an input that is nested too deeply to show';
  }
}

/** Keeps both ends of a long text, since a test run ends with its summary. */
function tidy(written: string | null | undefined): string | undefined {
  const plain = stripVTControlCharacters(written ?? '').trim();
  if (plain.length <= MAX_TEXT) return plain || undefined;
  const gap = `\n[${plain.length - MAX_TEXT} characters of the hook's output are left out here.]\n`;
  return (plain.slice(0, MAX_TEXT / 2) + gap + plain.slice(-MAX_TEXT / 2)).toWellFormed();
}
