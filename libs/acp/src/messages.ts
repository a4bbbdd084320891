// The messages that users see about outside agents.
import { BUILT_IN } from '@belay/conversation';

export const GUARD_SEES = 'the guard sees only the calls that an outside agent asks about';

const THERE = "on the engine's machine";

const clause = (text: string): string => text.trim().replace(/\s+/g, ' ').replace(/\.$/, '').slice(0, 400);

export const messages = {
  unknown: (name: string, names: readonly string[]): string =>
    `There is no agent ${name}: pass --agent with ${names.join(', ')} or ${BUILT_IN}, ` +
    'or add its command under [agents] in config.toml.',
  missing: (name: string, program: string, npmPackage: string): string =>
    `${name} needs ${program}, which is not on the engine's PATH: run \`npm install -g ${npmPackage}\` ${THERE}.`,
  loggedOut: ({ name, login }: { name: string; login?: string }, cause: string): string =>
    `${name} is not logged in (${clause(cause)}): ` +
    `${login ? `run \`${login}\`` : 'log in with its own command'} ${THERE}, and send the message again.`,
  wouldNotStart: (
    { name, command, args }: { name: string; command: string; args: readonly string[] },
    cause: string,
  ): string =>
    `${name} did not start (${clause(cause)}): ` +
    `try \`${args[0] === '-c' ? args[1] : [command, ...args].join(' ')}\` ${THERE}.`,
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
  commandInterrupted: (command: string): string =>
    `/${command} was interrupted, and was not run again: check what it did, and send it again if need be.`,
  onlyAlways: (name: string): string =>
    `${name} offered no way to allow a call just once, which would hide later ones from the guard, so it was refused.`,
  stoppedEarly: (name: string, reason: string): string =>
    `${name} stopped early (${reason.replaceAll('_', ' ')}): send a message to go on.`,
};
