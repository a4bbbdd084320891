// `nx run harness:keep-store`: uses this build as a user would, and archives its stores under the current version.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Machine } from '../machine.ts';
import { type Step, startModel } from '../model.ts';
import { startTestRelay } from '../relays.ts';
import { ROOT } from '../repo-root.ts';
import type { Screen } from '../screen.ts';
import { ARCHIVES, CONTENTS, type Facts } from './contents.ts';

/** Files that matter only while processes are running, and so are left out of the archive. */
const RUNTIME_FILES = /^(run|engine\.(sock|ssh|log))$/;

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const model = await startModel();
const relay = await startTestRelay('node');
const [far, near] = [new Machine({ env: model.settings }), new Machine()];
const bash = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command } }] });
try {
  const { command: serve, name, code } = await far.serve(relay.url);
  const at = ['--at', name];
  await near.pair({ name, code }, relay.url);
  model.script('The long message', [bash('echo allowed'), { text: CONTENTS.longReply, chunkSize: 4_000 }]);
  model.script('now ask', [bash(CONTENTS.asked)]);
  writeFileSync(join(near.workspace, 'sent.txt'), CONTENTS.sentFile);
  writeFileSync(join(near.workspace, 'unsent.txt'), CONTENTS.unsentFile);
  await near.output([...at, '--yes', '--attach', 'sent.txt', '--once', CONTENTS.longMessage]);
  await near.output(['link', 'send', name], { input: CONTENTS.deliveredNote });

  const remote = near.window(at);
  await remote.shows('The long reply ends.');
  await remote.shows('› ');
  await remote.send('now ask');
  await remote.shows('allow (y)');
  await remote.send(CONTENTS.queued);
  await remote.shows(`queued: ${CONTENTS.queued}`);
  serve.child.kill();
  await remote.shows('reconnecting to');
  remote.type('/attach unsent.txt\r');
  await remote.shows('+ unsent.txt');
  await remote.send(CONTENTS.unsent);
  await remote.shows('waiting to send');
  await leaveDraft(remote, CONTENTS.deviceDraft);
  await near.output(['link', 'send', name, '--queue-only'], { input: CONTENTS.waitingNote });
  const local = far.window([]);
  await local.shows('allow (y)');
  await leaveDraft(local, CONTENTS.engineDraft);

  const { id: conversation, entries } = await far.json(['export']);
  await far.output(['engine', 'stop']);
  writeArchive({ engine: far, device: near }, { name, conversation, entries });
} finally {
  for (const resource of [near, far, relay, model]) await resource.close();
}

async function leaveDraft(window: Screen, draft: string): Promise<void> {
  window.type(draft);
  await window.shows(`› ${draft}`);
  window.signal('SIGHUP');
  await window.exited;
}

function writeArchive(machines: Record<string, Machine>, facts: Facts): void {
  const folder = near.root;
  const archive = join(ARCHIVES, `${version}.tar.gz`);
  for (const [role, { belayHome }] of Object.entries(machines)) {
    cpSync(belayHome, join(folder, role), { recursive: true, filter: (path) => !RUNTIME_FILES.test(basename(path)) });
  }
  writeFileSync(join(folder, 'facts.json'), JSON.stringify(facts));
  execFileSync('tar', ['-czf', archive, '--numeric-owner', '-C', folder, 'facts.json', ...Object.keys(machines)]);
  console.log(`Wrote ${archive}`);
}
