import type { KnownAgent } from './known-agents.ts';

export const GUARD_SEES = 'the guard sees only the calls that an outside agent asks about';

interface Started {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly wrapper?: readonly string[];
}

const THERE = "on the engine's machine";

const clause = (text: string): string => text.trim().replace(/\s+/g, ' ').replace(/\.$/, '').slice(0, 400);

export const messages = {
  missing: (name: string, { program, npm }: KnownAgent): string =>
    `${name} needs ${program}, which is not installed ${THERE}: send a message from a window and belay offers to ` +
    `install it, or run \`npm install -g ${npm.name}\` there.`,
  notInstalled: ({ program, npm }: KnownAgent, cause: string): string =>
    `${program} could not be installed (${clause(cause)}): send the message again, or run ` +
    `\`npm install -g ${npm.name}\` ${THERE}.`,
  loggedOut: (name: string, cause: string, advice: string): string =>
    `${name} is not logged in (${clause(cause)}): ${advice}`,
  loggedInWithKey: (name: string, variable: string): string =>
    `${name} was logged out, and has logged in with ${variable}.`,
  takesNoTools: (name: string): string =>
    `${name} takes no MCP server over HTTP, so it has neither the servers from \`belay mcp add\` nor the note tools.`,
  locked: (name: string): string => `${name} has this session open in another program: close it there, and try again.`,
  cannotList: (name: string): string => `${name} cannot list its sessions: give the whole id of one.`,
  cannotLoad: (name: string, id: string, cause: string): string =>
    `${name} could not load the session ${id} (${clause(cause)}): \`belay import --agent ${name}\` lists this folder's.`,
  addedElsewhere: (turns: number): string =>
    `${turns} ${turns === 1 ? 'turn was' : 'turns were'} added in its own program`,
  diverged: (name: string, cause: string): string =>
    `${name}'s session has changed outside belay and could not be read (${clause(cause)}), so the two may have diverged.`,
  hidden: (name: string, paths: string): string => `Hidden from ${name}, as the policy forbids: ${paths}.`,
  notHidden: (name: string, paths: string, why: string): string =>
    `${name} can read what the policy forbids in ${paths}, without a receipt, because ${why}.`,
  homeIsOpen: (name: string, why: string): string =>
    `${name} can read belay's keys and conversations in BELAY_HOME, because ${why}.`,
  wouldNotStart: ({ name, command, args, wrapper }: Started, cause: string): string =>
    `${name} did not start (${clause(cause)}): ` +
    `try \`${args[0] === '-c' ? args[1] : [command, ...args].join(' ')}\` ${THERE}.` +
    (wrapper?.length ? ' If that works, set BELAY_SANDBOX=off to start it with no file hidden.' : ''),
  failed: (name: string, cause: string): string => `${name} failed (${clause(cause)}): send a message to go on.`,
  crashed: (name: string, cause: string): string => `${name} ended unexpectedly (${clause(cause)}). The turn goes on.`,
  crashedAgain: (name: string, times: number, cause: string): string =>
    `${name} ended unexpectedly ${times} times (${clause(cause)}), so the turn has stopped: send a message to go on.`,
  policySees: (name: string): string =>
    `The policy sees only the calls that ${name} asks about, which depends on its settings and its /mode.`,
  forgot: (name: string): string =>
    `${name} could not reload its own record, so it was given the latest part of the transcript.`,
  notOffered: (name: string, what: string, wanted: string, offered: readonly string[]): string =>
    offered.length > 0
      ? `${name} has no ${what} ${wanted}: use ${offered.slice(0, 20).join(', ')}.`
      : `${name} offers no choice of ${what}: send the message again to go on without one.`,
  noCommand: (name: string, command: string): string => `${name} has no /${command}: /help lists what there is.`,
  notItsCommand: (name: string, command: string): string =>
    `${name} has no /${command}: type belay's own commands in a window, or put a space in front to send it as text.`,
  commandInterrupted: (command: string): string =>
    `/${command} was interrupted, and was not run again: check what it did, and send it again if need be.`,
  onlyAlways: (name: string): string =>
    `${name} offered no way to allow a call just once, which would hide later ones from the guard, so it was refused.`,
  retrying: (name: string, cause: string): string =>
    `${name} got no reply from its model (${clause(cause)}), and is trying again.`,
  silent: (name: string, line: string): string => `${name} has gone silent. Its last error output: ${clause(line)}`,
  noLevel: (name: string, wanted: string, offered: readonly string[]): string =>
    offered.length > 0
      ? `${name} has no level of thinking ${wanted} for this model, so it keeps its own: use ${offered.join(', ')}.`
      : `${name} offers no level of thinking for this model, so /thinking ${wanted} has no effect.`,
  formDeclined: (name: string, why: string): string => `A question from ${name} was declined: ${clause(why)}.`,
  stoppedEarly: (name: string, reason: string): string =>
    `${name} stopped early (${reason.replaceAll('_', ' ')}): send a message to go on.`,
};
