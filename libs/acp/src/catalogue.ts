// The agents that belay knows by name, and those that the config names.
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '@belay/home';
import { sentences } from './sentences.ts';

interface Known {
  /** What speaks the protocol. For some that is an adapter, which uses the agent's own login. */
  readonly program: string;
  readonly args: readonly string[];
  readonly npmPackage: string;
  readonly login: string;
  /** The mode that it comes in, in which it approves its own calls, and the one in which it asks. */
  readonly modes?: { readonly usual: string; readonly asking: string };
}

const KNOWN: ReadonlyMap<string, Known> = new Map(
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

/** `[agents]` in the config comes as these settings. */
const CONFIGURED = 'BELAY_AGENT_';

export interface Program extends Partial<Pick<Known, 'login' | 'modes'>> {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
}

/** The program, or a sentence saying how to get it. */
export function findAgent(name: string, settings: Environment): Program | string {
  const known = KNOWN.get(name.toLowerCase());
  const line = settings[CONFIGURED + name.toUpperCase().replaceAll('-', '_')];
  if (line) return { ...known, name, command: '/bin/sh', args: ['-c', line] };
  if (!known) return sentences.unknown(name, [...new Set([...KNOWN.keys(), ...configured(settings)])]);
  const command = onPath(known.program, settings);
  if (!command) return sentences.missing(name, known.program, known.npmPackage);
  return { ...known, name, command };
}

/** One whose adapter is missing counts, since choosing it says how to get that. */
export function installedAgents(settings: Environment): string[] {
  const found = [...KNOWN].filter(([name, { program }]) => onPath(program, settings) ?? onPath(name, settings));
  return [...new Set([...found.map(([name]) => name), ...configured(settings)])];
}

function configured(settings: Environment): string[] {
  const variables = Object.keys(settings).filter((name) => name.startsWith(CONFIGURED) && settings[name]);
  return variables.map((name) => name.slice(CONFIGURED.length).toLowerCase().replaceAll('_', '-'));
}

function onPath(program: string, { PATH = '' }: Environment): string | undefined {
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
