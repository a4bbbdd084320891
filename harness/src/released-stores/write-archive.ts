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
import { runTask } from './run-task.ts';

/** Files that matter only while processes are running, and so are left out of the archive. */
const RUNTIME_FILES = /^(run|engine\.(sock|ssh|log))$/;

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const model = await startModel();
const relay = await startTestRelay('node');
const [remote, local] = [new Machine({ env: model.settings }), new Machine()];
const bash = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command } }] });
try {
  const { command: serve, name, code } = await remote.serve(relay.url);
  const at = ['--at', name];
  await local.pair({ name, code }, relay.url);
  model.script('The long message', [bash('echo allowed'), { text: CONTENTS.longReply, chunkSize: 4_000 }]);
  model.script('now ask', [bash(CONTENTS.asked)]);
  writeFileSync(join(local.workspace, 'sent.txt'), CONTENTS.sentFile);
  writeFileSync(join(local.workspace, 'unsent.txt'), CONTENTS.unsentFile);
  await local.output([...at, '--yes', '--attach', 'sent.txt', '--once', CONTENTS.longMessage]);
  await local.output(['link', 'send', name], { input: CONTENTS.deliveredNote });

  const remoteWindow = local.window(at);
  await remoteWindow.shows('The long reply ends.');
  await remoteWindow.shows('› ');
  await remoteWindow.send('now ask');
  await remoteWindow.shows('allow (y)');
  await remoteWindow.send(CONTENTS.queued);
  await remoteWindow.shows(`queued: ${CONTENTS.queued}`);
  serve.child.kill();
  await remoteWindow.shows('reconnecting to');
  remoteWindow.type('/attach unsent.txt\r');
  await remoteWindow.shows('+ unsent.txt');
  await remoteWindow.send(CONTENTS.unsent);
  await remoteWindow.shows('waiting to send');
  await leaveDraft(remoteWindow, CONTENTS.deviceDraft);
  await local.output(['link', 'send', name, '--queue-only'], { input: CONTENTS.waitingNote });
  const localWindow = remote.window([]);
  await localWindow.shows('allow (y)');
  await leaveDraft(localWindow, CONTENTS.engineDraft);

  const { id: conversation, entries } = await remote.json(['export']);
  await remote.output(['engine', 'stop']);
  const taskHome = join(remote.root, 'task');
  const task = await runTask(taskHome, model);
  const folders = { engine: remote.belayHome, device: local.belayHome, task: taskHome };
  writeArchive(folders, { name, conversation, entries, task });
} finally {
  for (const resource of [local, remote, relay, model]) await resource.close();
}

async function leaveDraft(window: Screen, draft: string): Promise<void> {
  window.type(draft);
  await window.shows(`› ${draft}`);
  window.signal('SIGHUP');
  await window.exited;
}

function writeArchive(sources: Record<string, string>, facts: Facts): void {
  const folder = local.root;
  const archive = join(ARCHIVES, `${version}.tar.gz`);
  for (const [role, source] of Object.entries(sources)) {
    cpSync(source, join(folder, role), { recursive: true, filter: (path) => !RUNTIME_FILES.test(basename(path)) });
  }
  writeFileSync(join(folder, 'facts.json'), JSON.stringify(facts));
  execFileSync('tar', ['-czf', archive, '--numeric-owner', '-C', folder, 'facts.json', ...Object.keys(sources)]);
  console.log(`Wrote ${archive}`);
}
