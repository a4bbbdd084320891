// Schemas for tasks, and for an agent's offers: the models, modes and commands that a user can choose from.
import * as z from 'zod/mini';

/** The built-in agent's name, as given to `--agent`. */
export const BUILT_IN = 'belay';
/** The outside agents that can be chosen before they are installed, since belay offers to install them. */
export const INSTALLABLE_AGENTS: readonly string[] = ['claude', 'codex', 'gemini', 'opencode'];

/** `others` are the agents that the engine's machine has. */
export const isAgentName = (name: string, others: readonly string[]): boolean =>
  [BUILT_IN, ...INSTALLABLE_AGENTS, ...others].includes(name.toLowerCase().replaceAll('_', '-'));

export const describeUnknownAgent = (name: string, others: readonly string[]): string =>
  `There is no agent ${name}: choose ${[...new Set([...INSTALLABLE_AGENTS, ...others])].join(', ')} ` +
  `or ${BUILT_IN}, or add its command under [agents] in config.toml.`;

/** The tool in whose name belay asks to install an outside agent. */
export const INSTALL_TOOL = 'install';

/** Limited because a task's argument is stored in the status while the task waits and runs. */
const MAX_ARGUMENT_LENGTH = 32 * 1024;

export const nameSchema: z.ZodMiniString<string> = z.string().check(z.minLength(1), z.maxLength(256));

export const taskSchema = z.object({ name: nameSchema, argument: z.string().check(z.maxLength(MAX_ARGUMENT_LENGTH)) });
export type Task = z.infer<typeof taskSchema>;
/** Its argument is the name of an MCP server. */
export const MCP_RESTART_TASK = 'mcp-restart';

const optionSchema = z.object({ id: z.string(), name: z.optional(z.string()), description: z.optional(z.string()) });
const commandSchema = z.object({ name: z.string(), description: z.string(), hint: z.optional(z.string()) });

export const offersSchema = z.object({
  models: z.optional(z.array(optionSchema)),
  modes: z.optional(z.array(optionSchema)),
  mode: z.optional(z.string()),
  /** An outside agent's levels of thinking, for its current model. Absent until it has started. */
  levels: z.optional(z.array(optionSchema)),
  /** True if an outside agent takes messages during a turn. */
  steers: z.optional(z.boolean()),
  commands: z.optional(z.array(commandSchema)),
  /** The outside agents that are installed on the engine's machine. */
  agents: z.optional(z.array(z.string())),
  /** The usable models of an Ollama that was found running while no model was set. */
  localModels: z.optional(z.array(z.string())),
});
export type Offers = z.infer<typeof offersSchema>;
