// Refusals about modes, grants, jobs and added folders.
import { final, type Refusal } from './refusal.ts';

export const sandboxRefusals = {
  noMode: (name: string): Refusal => final('usage', `There is no mode ${name}: use plan, ask, auto or full.`),
  noModes: (): Refusal =>
    final('unsupported', "The engine's belay is too old to have modes: update it on that machine."),
  noJobList: (): Refusal =>
    final('unsupported', "The engine's belay is too old to list jobs and their ports: update it on that machine."),
  otherMode: (wanted: string): Refusal =>
    final('other-mode', `The message did not run, because the mode is not ${wanted}: set it, and send it again.`),
  badSetting: (name: string, value: string, wanted: string): Refusal =>
    final('bad-settings', `${name} is ${value}, in the environment or in config.toml: set it to ${wanted}.`),
  noGrant: (number: number | string): Refusal =>
    final('no-grant', `There is no grant ${number}: list the grants to see their numbers.`),
  noJob: (id: number | string): Refusal => final('no-job', `There is no job ${id}: /jobs lists them.`),
  tooWide: (path: string): Refusal =>
    final(
      'too-wide',
      `${path} cannot be added, because it holds your home folder, the temp folder or belay's own files: add a smaller one.`,
    ),
};
