// What is still open in a conversation. Each live page starts with a copy, so no window needs an earlier page for it.
import * as z from 'zod/mini';
import { clipSchema } from './clip.ts';
import { nextToStart } from './edit.ts';
import { deviceSchema, fileSchema, questionSchema } from './entry.ts';
import { offersSchema, taskSchema } from './offers.ts';

const queuedSchema = z.object({
  id: z.string(),
  device: deviceSchema,
  body: clipSchema,
  files: z.optional(z.array(fileSchema)),
  /** It goes into the running turn at its next step. */
  steer: z.optional(z.boolean()),
  task: z.optional(taskSchema),
});
export type Queued = z.infer<typeof queuedSchema>;

/** Keeps a message from starting while a person edits it. It names every version of the message. */
const holdSchema = z.object({ id: z.string(), device: z.string(), messages: z.array(z.string()) });
export type Hold = z.infer<typeof holdSchema>;

const openCallSchema = z.object({
  entry: z.int(),
  /** The agent's name for it. */
  id: z.string(),
  /** The hash of what it would do, as the person was shown it. */
  action: z.string(),
  /** Stored before the tool runs, so that after a crash it is never run again. */
  started: z.boolean(),
});
export type OpenCall = z.infer<typeof openCallSchema>;

const statusSchema = z.object({
  turn: z.optional(
    z.object({
      id: z.int(),
      at: z.number(),
      /** The first entry that the agent's last finished step does not account for. */
      step: z.int(),
      crashes: z.int(),
      stopping: z.optional(z.boolean()),
      gist: z.optional(z.string()),
      task: z.optional(taskSchema),
      /** The outside agent that is working on it. */
      agent: z.optional(z.string()),
    }),
  ),
  calls: z._default(z.array(openCallSchema), []),
  questions: z._default(z.array(questionSchema), []),
  queue: z._default(z.array(queuedSchema), []),
  /** A stop holds the queue until a person goes on. */
  held: z._default(z.boolean(), false),
  holds: z.optional(z.array(holdSchema)),
  title: z.optional(z.string()),
  /** A person gave the title. */
  renamed: z.optional(z.boolean()),
  /** The outside agent that the next turn would use. There is none for the built-in one. */
  agent: z.optional(z.string()),
  chosenAgent: z.optional(z.string()),
  /** Where an outside agent keeps its own record, and the last turn that it was sent. */
  session: z.optional(
    z.object({
      agent: z.string(),
      conversation: z.string(),
      id: z.string(),
      turn: z.int(),
      /** It has yet to be told what came before it. */
      unbriefed: z.optional(z.boolean()),
      /** In US dollars, as the agent last counted it. */
      cost: z.optional(z.number()),
    }),
  ),
  offers: z.optional(offersSchema),
  /** The model of the latest turn, and the one that a person chose for this conversation. */
  model: z.optional(z.string()),
  chosenModel: z.optional(z.string()),
  /** The last one that answered. A choice that never has is dropped when it fails, so that a typo does not stick. */
  provenModel: z.optional(z.string()),
  usage: z.optional(z.object({ context: z.number(), contextLimit: z.number(), cost: z.number() })),
});
export type Status = z.infer<typeof statusSchema>;

export const readStatus = (stored: unknown): Status => statusSchema.parse(stored);

export type Activity = 'idle' | 'running' | 'waiting';

/** `running` needs no person to get further; `waiting` does. */
export function activityOf(status: Status): Activity {
  const { turn, calls, questions } = status;
  if (questions.length > 0 && !calls.some((call) => call.started)) return 'waiting';
  return turn || nextToStart(status) ? 'running' : 'idle';
}

/** A turn is under way and needs no person, so the engine should never be silent for long. */
export const isWorking = (status: Status): boolean => status.turn !== undefined && activityOf(status) === 'running';
