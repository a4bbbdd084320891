// Which hosts go through the proxy.
import { expect, test } from 'vitest';
import { proxyFor } from './route.ts';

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
  const proxy = proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxy).toBe(proxied ? 'http://proxy.test:3128' : undefined);
});
