// Parsing the value of --host.
import { expect, test } from 'vitest';
import { splitDestination } from './destination.ts';

test.for([
  ['devbox', { written: 'devbox', host: 'devbox' }, ''],
  ['devbox:code/a:b@c', { written: 'devbox', host: 'devbox' }, 'code/a:b@c'],
  ['dev@devbox:/srv/my app', { written: 'dev@devbox', host: 'devbox', user: 'dev' }, '/srv/my app'],
  ['dev@corp@[::1]:~/x', { written: 'dev@corp@[::1]', host: '::1', user: 'dev@corp' }, '~/x'],
  ['ssh://devbox:2222', { written: 'ssh://devbox:2222', host: 'devbox', port: 2222 }, ''],
  ['ssh://devbox:2222:app', { written: 'ssh://devbox:2222', host: 'devbox', port: 2222 }, 'app'],
  ['ssh://dev@devbox/srv', { written: 'ssh://dev@devbox', host: 'devbox', user: 'dev' }, '/srv'],
])('%s is a destination and a folder', ([text, destination, dir]) => {
  expect(splitDestination(text)).toEqual({ destination, dir });
});

test.for(['', ':app', '-v', '-x@devbox', 'dev@-v', 'ssh://-v', 'dev box', 'a;b', 'ssh://devbox:99999', 'dev@'])(
  '"%s" is refused before ssh sees it',
  (text) => expect(() => splitDestination(text)).toThrow('is not an ssh destination'),
);
