// A job's port on the page, which cannot listen.
import { findFreePort } from '../journeys/ports/sockets.ts';
import { toStep } from '../journeys/sandbox/fixtures.ts';
import { test } from './fixtures.ts';
import { PHONE } from './tab.ts';

test('P1: the page says that a port is open there, and names the command', async ({ testbed, visit }) => {
  const port = await findFreePort();
  const command = `${process.execPath} -e "net.createServer().listen(${port}, '127.0.0.1')"`;
  testbed.model.script('serve', [toStep({ command, background: true }), { text: 'It is running.' }]);
  const { link, open } = await visit(PHONE, testbed.machine());
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('serve');
  await tab.button(/^allow/).click();
  await tab.shows(new RegExp(`Port ${port} is open on (\\S+)\\. A page cannot .*belay forward ${port} --at \\1`, 's'));
});
