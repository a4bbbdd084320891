// Which hosts go through the proxy.
import { expect, test } from 'vitest';
import { chooseProxy } from './proxy.ts';

test.for([
  ['https://api.model.test', '', true],
  ['https://api.model.test', '*', false],
  ['https://api.model.test', 'other.test, .MODEL.test', false],
  ['https://api.model.test', 'model.test:443', false],
  ['https://api.model.test', 'model.test:8443,odel.test', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/99,2001:db8::/32', true],
  ['https://localhost:8443', '', false],
  ['https://[::1]', '', false],
  ['http://api.model.test', '', false],
] as const)('T3: %s with NO_PROXY=%s uses HTTPS_PROXY: %s', ([url, NO_PROXY, proxied]) => {
  const proxy = chooseProxy(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxy?.origin).toBe(proxied ? 'http://proxy.test:3128' : undefined);
});

test.each([
  ['wss://a.example.com', { HTTPS_PROXY: 'p:1', HTTP_PROXY: 'q:2' }, 'http://p:1'],
  ['ws://a.example.com', { HTTPS_PROXY: 'p:1', HTTP_PROXY: 'https://q:2' }, 'https://q:2'],
  ['wss://a.example.com', { HTTP_PROXY: 'q:2' }, undefined],
  ['wss://a.example.com', { all_proxy: 'p:1', no_proxy: 'example.com' }, undefined],
  ['wss://a.example.com', { ALL_PROXY: 'p:1', NO_PROXY: 'x,*.example.com:443' }, undefined],
  ['wss://a.example.com', { ALL_PROXY: 'p:1', NO_PROXY: 'ample.com,example.com:80' }, 'http://p:1'],
  ['wss://a.example.com', { ALL_PROXY: 'socks5://p:1', NO_PROXY: '*' }, undefined],
  ['ws://127.0.0.1:8787', { HTTP_PROXY: 'p:1' }, undefined],
  ['ws://127.0.0.1:8787', { HTTP_PROXY: 'localhost:1' }, 'http://localhost:1'],
  ['http://127.0.0.1:11434', { HTTP_PROXY: 'localhost:1' }, undefined],
  ['wss://192.0.2.7', { HTTPS_PROXY: 'p:1', NO_PROXY: '192.0.2.0/24' }, undefined],
])('T3: %s with %o goes through %s', (target, env, proxy) => {
  expect(chooseProxy(new URL(target), env, target.startsWith('ws'))?.origin).toBe(proxy);
});

test('T3: a proxy that belay cannot use is never silently skipped', () => {
  expect(() => chooseProxy(new URL('wss://a.example.com'), { ALL_PROXY: 'socks5://p:1' })).toThrow('not an http');
});
