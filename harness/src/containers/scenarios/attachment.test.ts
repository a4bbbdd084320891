// A large attachment is uploaded through the relay despite a network outage.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { pairedHosts } from '../cluster.ts';
import { cutAfter, startMeter } from '../firewall.ts';

const MB = 1_000_000;
const LANDED = /\/home\/dev\/\.belay\/conversations\/[^/]+\/attachments\/\S+-survey\.bin/;

test('T1, C5: a 20 MB attachment resumes after an outage, arrives intact, and the model reads it by path', async () => {
  const { engine, model, relay, surface, chat } = await pairedHosts();
  const [digest] = (await surface.run(`head -c ${20 * MB} /dev/urandom | tee survey.bin | sha256sum`)).split(' ');
  const greeting = { text: `I have it.${PAUSE}`, calls: [{ tool: 'list', args: { path: '.' } }] };
  await model.script('check the survey', [greeting]);
  const window = await chat();
  await window.attach('/home/guest/survey.bin');

  const received = await startMeter(surface, relay.host);
  const outage = await cutAfter(12 * MB, surface, relay.host);
  await window.send('check the survey');
  await window.shows('reconnecting to');
  expect(await received()).toBeGreaterThan(11 * MB);
  expect(await model.requests()).toEqual([]);
  await outage.heal();

  await window.shows('I have it.');
  const [{ prompt }] = await model.requests();
  expect(prompt).toMatch(LANDED);
  const [path] = LANDED.exec(prompt);
  await model.script('check the survey', [
    greeting,
    { calls: [{ tool: 'bash', args: { command: `sha256sum <${path}` } }] },
    { text: 'It is checked.' },
  ]);
  await model.resume();
  await window.allow();

  expect(await window.shows('It is checked.')).toContain(digest);
  expect((await model.requests()).at(-1).messages.at(-1).content).toContain(digest);
  expect(await engine.host.run('sha256sum ~/.belay/conversations/*/attachments/*')).toBe(`${digest}  ${path}\n`);
  expect(await received(), 'starting again would take 32 MB').toBeLessThan(28 * MB);
});
