// A test fixture: a BELAY_HOME, a workspace and a guard, on real files.
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Home } from '@belay/home';
import type { Action, WorkspaceRoots } from '@belay/workspace';
import { onTestFinished } from 'vitest';
import type { Call, Ruling } from './call.ts';
import type { Guard } from './guard.ts';
import { openGuard } from './open.ts';

export const policyOf = (rules: object): string => `hushspec: "1.0.0"\nrules: ${JSON.stringify(rules)}\n`;

export class Site {
  readonly root: string = realpathSync(mkdtempSync(join(tmpdir(), 'belay-guard-')));
  readonly home: Home = new Home({ BELAY_HOME: join(this.root, '.belay') }).prepare();
  readonly place: WorkspaceRoots = {
    workspace: join(this.root, 'app'),
    folder: this.home.conversation('one'),
    belayHome: this.home.root,
    userHome: this.root,
    added: [],
  };
  readonly grants: string[] = [];
  now = 1_800_000_000_000;
  guard: Guard = this.#open();

  constructor(rules?: object) {
    mkdirSync(this.place.workspace);
    if (rules) this.rules(rules);
    onTestFinished(() => {
      this.guard.close();
      rmSync(this.root, { recursive: true });
    });
  }

  restart(): void {
    this.guard.close();
    this.guard = this.#open();
  }

  rules(rules: object): void {
    this.file(this.home.policy, policyOf(rules));
  }

  /** Resolves a path relative to the workspace. */
  at(path: string): string {
    return resolve(this.place.workspace, path);
  }

  file(path: string, text = ''): void {
    mkdirSync(dirname(this.at(path)), { recursive: true });
    writeFileSync(this.at(path), text);
  }

  call(tool: string, action: Action): Call {
    const conversation = { id: 'one', grants: this.grants };
    return { id: randomUUID(), source: 'chat', tool, args: action, action, place: this.place, conversation };
  }

  bash(command: string): Promise<string> {
    return this.#gist(this.call('bash', { kind: 'run', command }));
  }

  read(path: string): Promise<string> {
    return this.#gist(this.call('read', { kind: 'read', path: this.at(path) }));
  }

  write(path: string, diff = '+x', tool = 'write'): Promise<string> {
    return this.#gist(this.call(tool, { kind: 'write', path: this.at(path), diff }));
  }

  /** Decides a call from an external agent, which has no conversation, and writes its receipt. */
  async hosted(name: string, args: unknown = {}, cost = 0): Promise<string> {
    const call = { ...this.call(name, { kind: 'external', name, args }), args, cost, conversation: undefined };
    const ruling = await this.guard.before(call);
    this.guard.after(call.id, ruling.decision === 'allow' ? 'ok' : 'denied');
    return gistOf(ruling);
  }

  async #gist(call: Call): Promise<string> {
    return gistOf(await this.guard.check(call));
  }

  #open(): Guard {
    return openGuard(this.home, { now: () => this.now, after: () => () => {} });
  }
}

export const gistOf = ({ decision, rule }: Ruling): string => `${decision} ${rule.replace(/^rules\./, '')}`;
