// Finds an outside agent's program: one that belay knows by name, or one defined in the config.
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '@belay/home';
import { messages } from './messages.ts';

interface KnownAgent {
  /** The program that speaks ACP. For some agents it is an adapter, which uses the agent's own login. */
  readonly program: string;
  readonly args: readonly string[];
  readonly npmPackage: string;
  readonly login: string;
  /** The agent's default mode, in which it approves its own calls, and the mode in which it asks. */
  readonly modes?: { readonly usual: string; readonly asking: string };
}

const KNOWN: ReadonlyMap<string, KnownAgent> = new Map(
  Object.entries({
    claude: {
      program: 'claude-agent-acp',
      args: [],
      npmPackage: '@agentclientprotocol/claude-agent-acp',
      login: 'claude auth login',
      modes: { usual: 'auto', asking: 'default' },
    },
    codex: {
      program: 'codex-acp',
      args: [],
      npmPackage: '@agentclientprotocol/codex-acp',
      login: 'codex login',
      modes: { usual: 'agent', asking: 'read-only' },
    },
    gemini: { program: 'gemini', args: ['--acp'], npmPackage: '@google/gemini-cli', login: 'gemini' },
    opencode: { program: 'opencode', args: ['acp'], npmPackage: 'opencode-ai', login: 'opencode auth login' },
  }),
);

/** The `[agents]` section of the config becomes settings with this prefix. */
const CONFIGURED = 'BELAY_AGENT_';

export interface AgentProgram extends Partial<Pick<KnownAgent, 'login' | 'modes'>> {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
}

/** Returns the program, or a message saying how to install it. */
export function findAgent(name: string, settings: Environment): AgentProgram | string {
  const known = KNOWN.get(name.toLowerCase());
  const line = settings[CONFIGURED + name.toUpperCase().replaceAll('-', '_')];
  if (line) return { ...known, name, command: '/bin/sh', args: ['-c', line] };
  if (!known) return messages.unknown(name, [...new Set([...KNOWN.keys(), ...configured(settings)])]);
  const command = findOnPath(known.program, settings);
  if (!command) return messages.missing(name, known.program, known.npmPackage);
  return { ...known, name, command };
}

/** An agent whose adapter is missing is listed too, since choosing it explains how to install the adapter. */
export function installedAgents(settings: Environment): string[] {
  const found = [...KNOWN].filter(([name, { program }]) => findOnPath(program, settings) ?? findOnPath(name, settings));
  return [...new Set([...found.map(([name]) => name), ...configured(settings)])];
}

function configured(settings: Environment): string[] {
  const variables = Object.keys(settings).filter((name) => name.startsWith(CONFIGURED) && settings[name]);
  return variables.map((name) => name.slice(CONFIGURED.length).toLowerCase().replaceAll('_', '-'));
}

function findOnPath(program: string, { PATH = '' }: Environment): string | undefined {
  const paths = PATH.split(delimiter).map((folder) => join(folder, program));
  return paths.filter(isAbsolute).find(isRunnable);
}

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
