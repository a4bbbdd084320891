// `nx run harness:keep-store`: uses this build as a user would, and archives its stores under the current version.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Machine } from '../../machine.ts';
import { type Step, startModel } from '../../model.ts';
import { startTestRelay } from '../../relays.ts';
import { ROOT } from '../../repo-root.ts';
import type { Screen } from '../../screen.ts';
import { type Facts, KEPT, STORES } from './contents.ts';

/** Files that matter only while processes are running, and so are left out of the archive. */
const PASSING = /^(run|engine\.(sock|ssh|log))$/;

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const model = await startModel();
const relay = await startTestRelay('node');
const [far, near] = [new Machine({ env: model.settings }), new Machine()];
const bash = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command } }] });
try {
  const { command: serve, name, code } = await far.serve(relay.url);
  const at = ['--at', name];
  await near.pair({ name, code }, relay.url);
  model.script('The long message', [bash('echo allowed'), { text: KEPT.longReply, chunkSize: 4_000 }]);
  model.script('now ask', [bash(KEPT.asked)]);
  writeFileSync(join(near.workspace, 'sent.txt'), KEPT.sentFile);
  writeFileSync(join(near.workspace, 'unsent.txt'), KEPT.unsentFile);
  await near.output([...at, '--yes', '--attach', 'sent.txt', '--once', KEPT.longMessage]);
  await near.output(['link', 'send', name], { input: KEPT.deliveredNote });

  const remote = near.window(at);
  await remote.shows('The long reply ends.');
  await remote.shows('› ');
  await remote.send('now ask');
  await remote.shows('allow (y)');
  await remote.send(KEPT.queued);
  await remote.shows(`queued: ${KEPT.queued}`);
  serve.child.kill();
  await remote.shows('reconnecting to');
  remote.type('/attach unsent.txt\r');
  await remote.shows('+ unsent.txt');
  await remote.send(KEPT.unsent);
  await remote.shows('waiting to send');
  await leaveDraft(remote, KEPT.deviceDraft);
  await near.output(['link', 'send', name, '--queue-only'], { input: KEPT.waitingNote });
  const local = far.window([]);
  await local.shows('allow (y)');
  await leaveDraft(local, KEPT.engineDraft);

  const { id: conversation, entries } = await far.json(['export']);
  await far.output(['engine', 'stop']);
  keep({ engine: far, device: near }, { name, conversation, entries });
} finally {
  for (const thing of [near, far, relay, model]) await thing.close();
}

async function leaveDraft(window: Screen, draft: string): Promise<void> {
  window.type(draft);
  await window.shows(`› ${draft}`);
  window.signal('SIGHUP');
  await window.exited;
}

function keep(machines: Record<string, Machine>, facts: Facts): void {
  const folder = near.root;
  const archive = join(STORES, `${version}.tar.gz`);
  for (const [role, { belayHome }] of Object.entries(machines)) {
    cpSync(belayHome, join(folder, role), { recursive: true, filter: (path) => !PASSING.test(basename(path)) });
  }
  writeFileSync(join(folder, 'facts.json'), JSON.stringify(facts));
  execFileSync('tar', ['-czf', archive, '--numeric-owner', '-C', folder, 'facts.json', ...Object.keys(machines)]);
  console.log(`Wrote ${archive}`);
}
