import { expect, test, vi } from 'vitest';
import { WindowPorts } from './window-ports.ts';

test('P3: an engine that lists one port many times gets one forward for it', async () => {
  const forwards = { chosen: new Map(), opened: new Map(), follow: vi.fn() };
  const options = { transport: { machine: 'devbox' }, forwards: async () => forwards };
  const window = new WindowPorts(options, { changed() {} });
  const ports = [22, 5432, 8080].map((at) => ({ port: 5173, at }));

  window.follow({ status: { ports }, replica: { about: { workspace: '/app' } }, context: { engine: {} } });
  await window.getForwards();

  expect(forwards.follow).toHaveBeenLastCalledWith({ workspace: '/app', ports: [{ port: 5173, at: 22 }] });
});
