// Compares loading a page in Chromium through a forwarded port with loading it through `ssh -L`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { startBrowser } from '../../browser.ts';
import { dial, findFreePort } from '../../journeys/ports/sockets.ts';
import { put } from '../../journeys/sandbox/fixtures.ts';
import { listenOnLoopback } from '../../loopback.ts';
import { Command, type Machine } from '../../machine.ts';
import { until } from '../../until.ts';
import { createViteApp, VITE } from '../../vite-app.ts';
import { type Row, Samples, type Scenario } from '../scenario.ts';
import { median } from '../statistics.ts';
import type { Testbed } from '../testbed.ts';

const MODULES = 500;
const ROUND_TRIP_MS = 100;
const RUNS = 3;
const LOAD_TIMEOUT_MS = 120_000;
const BASELINE = 'ssh -L';

export const ports: Scenario = {
  about: `a page of ${MODULES} modules in Chromium at a ${ROUND_TRIP_MS} ms round trip, beside \`ssh -L\``,
  async run(testbed): Promise<Row[]> {
    const { remote, local, name, proxies } = await testbed.pair();
    const sshProxy = await testbed.allowSsh(remote, local);
    put(remote.workspace, createViteApp(MODULES));
    const browser = testbed.own(await startBrowser());
    const servers = { Vite: await startVite(testbed, remote), 'no keep-alive': await serveFiles(testbed, remote) };
    const rows: Row[] = [];
    for (const [server, port] of Object.entries(servers)) {
      // Vite transforms each module when it is first asked for.
      await timeLoad(browser, port);
      const routes = {
        [BASELINE]: await forwardWithSsh(testbed, local, port),
        ssh: await forward(local, port, ['--host', 'devbox']),
        relay: await forward(local, port, ['--at', name]),
      };
      for (const proxy of [sshProxy, proxies.window]) proxy.delay(ROUND_TRIP_MS);
      const samples = new Samples();
      for (let run = 0; run < testbed.runs(RUNS); run++) {
        for (const [route, here] of Object.entries(routes)) {
          samples.add(`${server}, ${route}`, 'ms', await timeLoad(browser, here));
        }
      }
      const [baseline, ...ours] = samples.figures();
      const ratios = ours.map((figure): Row => {
        const ratio = median(figure.samples) / median(baseline?.samples ?? []);
        const target = { wanted: 'at most 1', met: ratio <= 1 };
        return { name: `${figure.name} against ${BASELINE}`, unit: 'times', samples: [ratio], target };
      });
      rows.push(...samples.figures(), ...ratios);
    }
    return rows;
  },
};

/** Each load has an empty cache and no open connection. */
async function timeLoad(browser: Browser, port: number): Promise<number> {
  const page = await browser.newPage();
  try {
    await page.goto(`http://127.0.0.1:${port}/`, { timeout: LOAD_TIMEOUT_MS });
    if ((await page.title()) !== `${MODULES} modules`) throw new Error('The page did not load all of its modules.');
    return await page.evaluate<number>("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd");
  } finally {
    await page.close();
  }
}

async function forward(device: Machine, port: number, destination: readonly string[]): Promise<number> {
  return Number((await device.start(['forward', String(port), ...destination]).says(/localhost:(\d+)/))[1]);
}

async function forwardWithSsh(testbed: Testbed, device: Machine, port: number): Promise<number> {
  const here = await findFreePort();
  start(testbed, device, ['ssh', '-N', '-L', `127.0.0.1:${here}:127.0.0.1:${port}`, 'devbox']);
  await until(() => {
    const socket = dial(here);
    return once(socket, 'connect').then(
      () => socket.destroy(),
      () => undefined,
    );
  });
  return here;
}

async function startVite(testbed: Testbed, machine: Machine): Promise<number> {
  const port = await findFreePort();
  await start(testbed, machine, [process.execPath, VITE, '--host', '127.0.0.1', '--port', String(port)]).says(/ready/);
  return port;
}

/** Closes each connection after one response, as Python's `http.server` and PHP's built-in server do. */
async function serveFiles(testbed: Testbed, { workspace }: Machine): Promise<number> {
  const server = createServer(async ({ url = '/' }, response) => {
    const [path, type] = url === '/' ? ['index.html', 'text/html'] : [url, 'text/javascript'];
    const body = await readFile(join(workspace, path)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { connection: 'close', 'content-type': type }).end(body);
  });
  testbed.own({ close: async () => void server.close() });
  return listenOnLoopback(server);
}

function start(testbed: Testbed, { workspace, env }: Machine, [program = '', ...args]: readonly string[]): Command {
  const command = new Command(spawn(program, args, { cwd: workspace, env }));
  testbed.own({
    async close(): Promise<void> {
      command.child.kill();
      await command.done;
    },
  });
  return command;
}
