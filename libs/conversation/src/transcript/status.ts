// The current state of a conversation. Each live page starts with a copy, so a window needs no earlier page to show it.
import { forwardingSchema } from '@belay/wire';
import * as z from 'zod/mini';
import { clipSchema } from './clip.ts';
import { deviceSchema, fileSchema, questionSchema } from './entry.ts';
import { offersSchema, taskSchema } from './offers.ts';
import { planStepsSchema } from './plan.ts';

const queuedSchema = z.object({
  id: z.string(),
  device: deviceSchema,
  body: clipSchema,
  files: z.optional(z.array(fileSchema)),
  /** True if the message should join the running turn at its next step. */
  steer: z.optional(z.boolean()),
  /** True if the message is the reason for a denial, which the model must see before it makes another call. */
  isReason: z.optional(z.boolean()),
  /** True if the engine wrote the message, to tell the model that a job has ended. */
  isAutomatic: z.optional(z.boolean()),
  task: z.optional(taskSchema),
});
export type QueuedMessage = z.infer<typeof queuedSchema>;

/** Keeps a message from starting while a user edits it. `messages` lists every version of the message. */
const holdSchema = z.object({ id: z.string(), device: z.string(), messages: z.array(z.string()) });
export type Hold = z.infer<typeof holdSchema>;

const openCallSchema = z.object({
  entry: z.int(),
  /** The agent's id for the call. */
  id: z.string(),
  /** A hash of the action that the user was shown. */
  action: z.string(),
  /** Stored before the tool runs, so that the call is never run again after a crash (E3). */
  started: z.boolean(),
  /** The conversation of the call's sub-agent. Such a call goes on after a crash, as that conversation does. */
  subAgent: z.optional(z.string()),
});
export type OpenCall = z.infer<typeof openCallSchema>;

const jobSchema = z.object({
  id: z.int(),
  /** The start of the command. */
  command: z.string(),
  at: z.number(),
  /** Completes "Job 3 ...". Absent while the job is running. */
  ending: z.optional(z.string()),
});
export type JobStatus = z.infer<typeof jobSchema>;

export const MAX_PORTS = 16;
const portNumber = z.int().check(z.gte(1), z.lte(65_535));
/** `port` is the number that a job listens on. `at` leads there on the machine's loopback, and differs for a mirror. */
const portSchema = z.object({
  port: portNumber,
  at: portNumber,
  /** Set if the job has only this address, so that another program may have the same number on 127.0.0.1. */
  host: z.optional(z.literal('::1')),
});
export type PortStatus = z.infer<typeof portSchema>;

const statusSchema = z.object({
  turn: z.optional(
    z.object({
      id: z.int(),
      at: z.number(),
      /** The id of the first entry after the agent's last finished step. */
      step: z.int(),
      crashes: z.int(),
      stopping: z.optional(z.boolean()),
      /** True if a move has suspended the turn, so that its next start is not that of a crash. */
      isPaused: z.optional(z.boolean()),
      /** The start of the turn's message, on one line. */
      gist: z.optional(z.string()),
      task: z.optional(taskSchema),
      /** The outside agent that runs the turn, if any. */
      agent: z.optional(z.string()),
      /** True if that agent began the turn by itself. */
      isUnprompted: z.optional(z.boolean()),
      /** When that agent last sent anything, if it has been silent for long with no call running. */
      silentSince: z.optional(z.number()),
      /** What the built-in agent had as the turn began. A provider may reject calls that another model has made. */
      pinned: z.optional(z.object({ model: z.string(), thinking: z.optional(z.string()) })),
      /** The model calls that its sub-agents have made since the user's last input. */
      subAgentSteps: z.optional(z.int()),
    }),
  ),
  /** How the agent's last turn ended, and whether a user has yet to see that. A task does not count. */
  lastTurn: z.optional(z.object({ id: z.int(), outcome: z.string(), isUnseen: z.boolean() })),
  /** The lines that the conversation has added to its workspace's files, and removed from them. */
  lines: z.optional(z.object({ added: z.int(), removed: z.int() })),
  /** The agent's plan, the turn that last changed it, and whether an entry shows it as it is now. */
  plan: z.optional(z.object({ steps: planStepsSchema, turn: z.int(), isRecorded: z.boolean() })),
  /** The conversations in the same folder that this one was forked from, and when, oldest first. */
  origins: z.optional(z.array(z.object({ conversation: z.string(), at: z.number() }))),
  /** If a rewind made this conversation, when the message that it went back to was sent. */
  rewoundTo: z.optional(z.number()),
  /** Set on the read-only copy that a move has left (M2). */
  moved: z.optional(forwardingSchema),
  /** The machine that the conversation was last moved from, and when. Its earlier checkpoints are there. */
  arrived: z.optional(z.object({ from: z.string(), at: z.number() })),
  calls: z._default(z.array(openCallSchema), []),
  questions: z._default(z.array(questionSchema), []),
  queue: z._default(z.array(queuedSchema), []),
  /** True after a stop, which pauses the queue until the user resumes it. */
  held: z._default(z.boolean(), false),
  holds: z.optional(z.array(holdSchema)),
  /** For a sub-agent's conversation, the one that started it. */
  parent: z.optional(z.string()),
  title: z.optional(z.string()),
  /** True if the user set the title. */
  renamed: z.optional(z.boolean()),
  /** The outside agent that the next turn would use. Undefined for the built-in agent. */
  agent: z.optional(z.string()),
  chosenAgent: z.optional(z.string()),
  /** An outside agent's own session, and the last turn that was sent to it. */
  session: z.optional(
    z.object({
      agent: z.string(),
      conversation: z.string(),
      id: z.string(),
      turn: z.int(),
      /** True until the agent has been given a recap of the earlier conversation. */
      unbriefed: z.optional(z.boolean()),
      /** The last message ended in an error, and the agent's session may still hold it. */
      failed: z.optional(z.boolean()),
      /** The command line that opens the session in the agent's own program. */
      reopen: z.optional(z.string()),
      /** The session's total in US dollars, as the agent last reported it. */
      cost: z.optional(z.number()),
    }),
  ),
  offers: z.optional(offersSchema),
  /** The built-in agent's mode, the same once it is fixed, and the one that it returns to when a plan is approved. */
  mode: z.optional(z.string()),
  chosenMode: z.optional(z.string()),
  modeAfterPlan: z.optional(z.string()),
  /** Why the sandbox failed to open, the last time that it was tried. */
  noSandbox: z.optional(z.string()),
  /** The running jobs, and the last few that have ended. */
  jobs: z.optional(z.array(jobSchema)),
  ports: z.optional(z.array(portSchema)),
  /** `model` is what the latest turn used, and `chosenModel` what the user chose for this conversation. */
  model: z.optional(z.string()),
  chosenModel: z.optional(z.string()),
  /** The last model that replied. Any other chosen model is dropped when a turn fails, so a typo does not stick. */
  provenModel: z.optional(z.string()),
  /** What was true at the built-in agent's first turn. It stays in the system prompt, so that the cache holds. */
  start: z.optional(z.object({ date: z.string(), git: z.string(), shell: z.optional(z.string()) })),
  chosenThinking: z.optional(z.string()),
  usage: z.optional(z.object({ context: z.number(), contextLimit: z.number(), cost: z.number() })),
});
export type Status = z.infer<typeof statusSchema>;

export const readStatus = (stored: unknown): Status => statusSchema.parse(stored);

/** The argument of the task `rewind`, which reverts what the turns that were rewound had changed. */
export const toRewindArgument = ({ rewoundTo, origins }: Status): string =>
  JSON.stringify({ since: rewoundTo, origins });
