// The steps of the journey that every real agent takes, on a remote machine. Each is a row of the manual's table.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { receipts } from '../journeys/mcp-client.ts';
import { open, type Testbed } from '../journeys/testbed.ts';
import { Command, type Machine, type Outcome } from '../machine.ts';
import { Screen } from '../screen.ts';
import { listProcesses } from '../ssh/hosts.ts';
import { until } from '../until.ts';
import type { RealAgent } from './real-agents.ts';

export interface Journey {
  readonly testbed: Testbed;
  readonly agent: RealAgent;
  readonly remote: Machine;
  readonly local: Machine;
  /** The arguments with which `local` reaches the workspace on `remote`. */
  readonly where: readonly string[];
}

type JourneyStep = (journey: Journey) => Promise<void>;

const SLOW_REPLY = { text: `Starting ${'and going on '.repeat(2_000)}`, chunkSize: 9, delay: 100 };

const once = ({ local, where, agent }: Journey, message: string, ...flags: string[]): Promise<Outcome> =>
  local.run([...where, '--agent', agent.name, ...flags, '--once', message]);

async function say(journey: Journey, message: string, reply: string, ...flags: string[]): Promise<Outcome> {
  const outcome = await once(journey, message, '--yes', ...flags);
  expect([outcome.status, outcome.stdout], outcome.stderr).toEqual([0, expect.stringContaining(reply)]);
  return outcome;
}

async function inWindow({ local, where, agent }: Journey, use: (window: Screen) => Promise<void>): Promise<void> {
  const window = await open(local, [...where, '--agent', agent.name], { columns: 200, rows: 60 });
  await use(window).finally(() => window.kill());
}

/** What the model was last sent in the turn that has this message. */
function contextOf({ testbed }: Journey, message: string): string {
  const requests = testbed.model.requests().filter(({ prompt, tools }) => prompt.includes(message) && tools.length > 0);
  return JSON.stringify(requests.at(-1)?.messages ?? []);
}

const exported = ({ local, where }: Journey): Promise<string> => local.output(['export', ...where]);

const ownPlace = ({ workspace, env }: Machine): { cwd: string; env: Record<string, string> } => ({
  cwd: workspace,
  env: { ...env, PWD: workspace },
});

async function runOwn({ remote, agent }: Journey, message: string, session?: string): Promise<void> {
  const [program = '', ...args] = agent.own(message, session);
  const command = new Command(spawn(program, args, { ...ownPlace(remote), timeout: 90_000 }));
  command.child.stdin.end();
  expect((await command.done).status, command.stderr).toBe(0);
}

/** Codex lists the sessions of its terminal interface, but not those of `codex exec`. */
async function beginOwn(journey: Journey, message: string, reply: string): Promise<void> {
  if (journey.agent.name !== 'codex') return runOwn(journey, message);
  const screen = new Screen([join(journey.agent.bin, 'codex'), message], ownPlace(journey.remote));
  try {
    await screen.shows(reply);
    await screen.loses('to interrupt');
    screen.type('\x04');
    await screen.exited;
  } finally {
    await screen.kill();
  }
}

export const STEPS: Readonly<Record<string, JourneyStep>> = {
  async 'a question, and a denial by policy'(journey) {
    const { testbed, agent, remote } = journey;
    testbed.model.script('vandalise', [{ calls: [agent.shell('touch vandalised')] }, { text: 'Refused.' }]);
    testbed.model.script('count sheep', [{ calls: [agent.shell('echo ran >> tally.txt')] }, { text: 'Tallied.' }]);
    expect((await once(journey, 'vandalise', '--yes')).stderr).toContain('denied: rules.shell_commands');
    await inWindow(journey, async (window) => {
      await window.send('count sheep');
      await window.shows('allow (y)');
      expect(existsSync(join(remote.workspace, 'tally.txt'))).toBe(false);
      await window.answer('y');
      await window.shows('Tallied.');
    });
    expect(readFileSync(join(remote.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
    expect(existsSync(join(remote.workspace, 'vandalised'))).toBe(false);
    expect(await receipts(remote)).toEqual(['bash deny denied', 'bash allow ok']);
  },

  stop: (journey) =>
    inWindow(journey, async (window) => {
      journey.testbed.model.script('ramble for ever', [SLOW_REPLY]);
      await window.send('ramble for ever');
      await window.shows('Starting and going on');
      window.type('\x1b');
      await window.loses('esc stops');
      await window.shows('Stopped');
    }),

  async 'an engine kill during a turn'(journey) {
    const { testbed, remote, local, where } = journey;
    const message = 'run the whole marathon';
    testbed.model.script(message, [SLOW_REPLY]);
    const running = local.start([...where, '--once', message]);
    await until(() => contextOf(journey, message) !== '[]');
    testbed.model.script(message, [{ text: 'Finished.' }]);
    await remote.killEngine();
    const outcome = await running.done;
    expect(outcome, outcome.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining('Finished.') });
    // The agent reloaded its own session, so belay had no need to tell it of the first turns.
    expect(contextOf(journey, message)).toContain('Tallied.');
    expect(contextOf(journey, message)).not.toContain('Person: count sheep');
    expect((await exported(journey)).match(/Tallied\.|own program|diverged/g)).toEqual(['Tallied.']);
  },

  async "belay's MCP servers and note tools"(journey) {
    const { testbed, agent, remote } = journey;
    const message = 'use the borrowed tools now';
    testbed.model.script(message, [
      { calls: [{ tool: agent.served('kit__text_repeat_8ed980'), args: { text: 'rope', times: 3 } }] },
      { calls: [{ tool: agent.served('link_inbox'), args: {} }] },
      { text: 'Used.' },
    ]);
    const before = (await receipts(remote)).length;
    const { calls } = JSON.parse((await say(journey, message, 'Used.', '--json')).stdout);
    expect(contextOf(journey, message)).toMatch(/roperoperope.*Bring chalk/);
    expect((await receipts(remote)).slice(before)).toEqual(['kit__text_repeat_8ed980 allow ok', 'link_inbox allow ok']);
    expect(calls).toMatchObject([{ tool: 'kit__text_repeat_8ed980' }, { tool: 'link_inbox' }]);
  },

  async 'forbidden files are hidden'(journey) {
    const { testbed, agent, remote } = journey;
    const message = 'look through all of the files';
    writeFileSync(join(remote.workspace, 'peek.sh'), 'cat .env ../.ssh/marker ../.belay/marker open.txt\n');
    writeFileSync(join(remote.workspace, 'open.txt'), 'IN-PLAIN-SIGHT\n');
    testbed.model.script(message, [{ calls: [(agent.sandboxed ?? agent.shell)('sh peek.sh')] }, { text: 'Looked.' }]);
    await say(journey, message, 'Looked.');
    expect(contextOf(journey, message)).toContain('IN-PLAIN-SIGHT');
    expect(contextOf(journey, message)).not.toContain('FORBIDDEN-MARKER');
  },

  async 'a turn added in its own program'(journey) {
    let session = '';
    await inWindow(journey, async (window) => {
      await window.send('/status');
      const line = new RegExp(`in ${journey.agent.name} +cd \\S+ && .*(?:resume|session) (\\S+)`);
      session = (await until(() => line.exec(window.text)))[1] ?? '';
    });
    journey.testbed.model.script('this was typed in the own program', [{ text: 'Heard there.' }]);
    journey.testbed.model.script('and this one was typed in belay again', [{ text: 'Heard here.' }]);
    // Codex lets its own program have the session only once belay's process has let go of it.
    if (journey.agent.name === 'codex')
      await until(() => !listProcesses(journey.remote).some(({ line }) => line.includes('app-server')));
    await runOwn(journey, 'this was typed in the own program', session);
    await say(journey, 'and this one was typed in belay again', 'Heard here.');
    expect(contextOf(journey, 'typed in belay again')).toContain('Heard there.');
    expect(await exported(journey)).toMatch(/1 turn was added in its own program.*Heard there\./s);
  },

  // This ends the conversation, since the scripted model skips a message that starts with the news of an undo.
  async 'an edit, and `/undo`'(journey) {
    const path = join(journey.remote.workspace, 'knot.txt');
    journey.testbed.model.script('tie a bowline', [
      { calls: [journey.agent.write(path, 'bowline')] },
      { text: 'Tied.' },
    ]);
    await say(journey, 'tie a bowline', 'Tied.');
    expect(readFileSync(path, 'utf8')).toBe('bowline\n');
    await inWindow(journey, async (window) => {
      await window.send('/undo');
      await window.answer('y');
      await window.shows('Restored');
      expect(existsSync(path), window.text).toBe(false);
    });
  },

  async '`belay import`'(journey) {
    const { testbed, agent, local, where } = journey;
    testbed.model.script('begin somewhere else', [{ text: 'Begun there.' }]);
    testbed.model.script('carry on over here', [{ text: 'Carried on.' }]);
    await beginOwn(journey, 'begin somewhere else', 'Begun there.');
    const importing = ['import', ...where, '--agent', agent.name];
    const { sessions } = await local.json(importing);
    expect(sessions).toHaveLength(1);
    const { conversation } = await local.json([...importing, sessions[0].id]);
    await say(journey, 'carry on over here', 'Carried on.', '--conversation', conversation);
    expect(contextOf(journey, 'carry on over here')).toContain('Begun there.');
    expect(contextOf(journey, 'carry on over here')).not.toContain('<conversation>');
    expect(await local.output(['export', conversation, ...where])).toMatch(
      /begin somewhere else.*Begun there\..*carry on over here/s,
    );
  },
};
