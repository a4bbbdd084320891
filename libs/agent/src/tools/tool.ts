// What a tool is. It first plans a call, changing nothing, and the plan runs only once it is permitted.

import type { Environment } from '@belay/home';
import type { Action } from '@belay/workspace';
import * as z from 'zod';
import type { FileWrite, KeptWrite, Seen, ToolResult } from '../agent.ts';

export interface Tool {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
  readonly parameters: object;
  /** It changes nothing, so it may run beside others that do not. */
  readonly onlyReads?: boolean;
  plan(args: Readonly<Record<string, unknown>>, context: ToolContext): Promise<Plan>;
}

export interface Plan {
  readonly subject: string;
  readonly action: Action;
  /** What it rejects with becomes a failed result. */
  run(): Promise<ToolResult>;
}

export interface ToolContext {
  readonly call: string;
  readonly workspace: string;
  readonly folder: string;
  readonly signal: AbortSignal;
  /** Holds keys. A process gets `toolEnvironment` of it, and streams go through `redactedText`. */
  readonly settings: Environment;
  output(text: string): void;
  spawned(pid: number): void;
  /** What the model has been shown of the file at this real path, newest first. */
  seen(path: string): Iterable<Seen>;
  keep(write: FileWrite): Promise<KeptWrite | undefined>;
  /** Whether the policy keeps this file from a search of its folder. */
  hides?(path: string): boolean;
}

/** An expected failure, whose message is a sentence for the model. */
export class ToolFailure extends Error {}

/** Text that can go to the system as a path or an argument. */
export const Argument = z.string().refine((text) => !text.includes('\0'), 'Has a NUL character');

interface Definition<Args> extends Pick<Tool, 'name' | 'description' | 'onlyReads'> {
  readonly schema: z.ZodType<Args>;
  plan(args: Args, context: ToolContext): Plan | Promise<Plan>;
}

export function defineTool<Args>({ schema, plan, ...about }: Definition<Args>): Tool {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return {
    ...about,
    parameters,
    async plan(args, context): Promise<Plan> {
      // Many models write null for an argument that they mean to leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)));
      if (parsed.success) return plan(parsed.data, context);
      const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      return failedPlan('', `The arguments are wrong. ${problems.join('; ')}.`);
    },
  };
}

/** A call that cannot run. It is still shown, and its result says why. */
export function failedPlan(subject: string, sentence: string): Plan {
  return { subject, action: { kind: 'none' }, run: () => Promise.reject(new ToolFailure(sentence)) };
}

const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'is not a folder, or lies under something that is not',
  EACCES: 'is closed to this user',
  ELOOP: 'is a loop of links',
};

export function failure(error: unknown): ToolResult {
  if (!(error instanceof Error)) return { status: 'failed', text: String(error) };
  const { code = '', path, message }: NodeJS.ErrnoException = error;
  return { status: 'failed', text: path && SYSTEM_ERRORS[code] ? `${path} ${SYSTEM_ERRORS[code]}.` : message };
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
