// A policy file's next text. There is a revision only of a valid one, so no other can be saved.
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { replaceFile } from '@belay/home';
import { realPath, type WorkspaceRoots } from '@belay/workspace';
import { typedPath } from '../paths.ts';
import type { Policy } from '../policies.ts';
import { guardRefusals } from '../sentences.ts';
import { withFullBase, withRule } from './edit.ts';
import { loadPolicy, readSource } from './load.ts';
import { PRESET_NAMES, presetText } from './presets.ts';

const EMPTY_POLICY = 'hushspec: "1.0.0"\n';

export type Target = Pick<Policy, 'path' | 'scope'>;

export class Revision {
  /** Empty if there is no file. */
  readonly before: string;
  readonly after: string;
  readonly policy: Policy;

  private constructor({ path, scope }: Target, after: string) {
    this.before = readSource(path).text;
    this.after = after;
    this.policy = loadPolicy(path, scope, after);
    if (this.policy.errors[0]) throw guardRefusals.notChanged(this.policy.errors[0]);
  }

  static fromPreset(target: Target, preset: string): Revision {
    const text = presetText(preset.toLowerCase());
    if (!text) throw guardRefusals.noPreset(preset, PRESET_NAMES);
    return new Revision(target, text);
  }

  static fromFile(target: Target, file: string): Revision {
    return new Revision(target, withFullBase(readSource(file).text, file));
  }

  /** Paths among the values are taken from `place`. */
  static withRule(target: Target, rule: string, values: readonly string[], place: WorkspaceRoots): Revision {
    const { text, problem } = existsSync(target.path) ? readSource(target.path) : { text: EMPTY_POLICY };
    if (problem) throw guardRefusals.notChanged({ path: target.path, line: 1, text: problem });
    const { rules } = new Revision(target, text).policy;
    const isFolder = (typed: string): boolean => typed !== '' && existsSync(`${typedPath(typed, place)}/`);
    return new Revision(target, withRule(text, rules, rule, values, isFolder));
  }

  /** Returns where the file that is about to be replaced is kept, if there is one. */
  keepOld(): string | undefined {
    const { path } = this.policy;
    if (!existsSync(path)) return undefined;
    replaceFile(`${path}.old`, readFileSync(path));
    return `${path}.old`;
  }

  /** Through a link and with the mode that it had, since a policy may be kept in git or read by another user. */
  save(): void {
    const real = realPath(this.policy.path);
    const mode = statSync(real, { throwIfNoEntry: false })?.mode;
    replaceFile(real, this.after);
    if (mode !== undefined) chmodSync(real, mode);
  }
}
