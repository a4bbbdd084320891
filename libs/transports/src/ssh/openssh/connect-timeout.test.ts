// The timeout for reconnecting, checked against the real ssh's output for a config and for a silent server.
/** @module-tag ssh */
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ConnectTimeout } from './connect-timeout.ts';

const limitWith = (...settings: string[]) =>
  new ConnectTimeout(execFileSync('ssh', ['-F/dev/null', '-TG', ...settings, 'devbox'], { encoding: 'utf8' }));

test('no timeout is set if the user has one, or if a proxy or jump host is used', () => {
  expect(limitWith().settings).toEqual(['ConnectTimeout=2']);
  for (const setting of ['-oConnectTimeout=20', '-Jbastion', '-oProxyCommand=nc %h %p']) {
    expect(limitWith(setting).settings, setting).toEqual([]);
  }
});

test('the timeout doubles for a server that is slow to send its banner, and is reset by any other exit', async () => {
  const mute = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void mute.close());
  await once(mute, 'listening');
  const args = ['-F/dev/null', '-oConnectTimeout=1', `-p${mute.address().port}`, '127.0.0.1', 'true'];
  const text = await new Promise<string>((resolve) => execFile('ssh', args, (_, __, said) => resolve(said)));
  const limit = limitWith();
  limit.update({ text });
  expect(limit.settings).toEqual(['ConnectTimeout=4']);
  limit.update({ text: '' });
  expect(limit.settings).toEqual(['ConnectTimeout=2']);
});

test('the timeout grows slowly while nothing answers, up to half a minute', () => {
  const limit = limitWith();
  const after = (dials: number) => {
    for (let dial = 0; dial < dials; dial++)
      limit.update({ text: 'ssh: connect to host a port 22: Operation timed out' });
    return limit.settings;
  };
  expect([after(9), after(2), after(1_000)].flat()).toEqual([2, 3, 30].map((seconds) => `ConnectTimeout=${seconds}`));
});
