// Starts a real WebKit or Firefox through WebDriver, with a temporary home and no network access beyond loopback.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Builder, type WebDriver } from 'selenium-webdriver';
import { listenOnLoopback } from '../loopback.ts';
import { need } from '../programs/need.ts';
import { until } from '../until.ts';

const START_MS = 45_000;

class NotStarted extends Error {}

export const BROWSERS = ['webkit', 'firefox'] as const;
export type BrowserName = (typeof BROWSERS)[number];

export interface RunningBrowser {
  readonly driver: WebDriver;
  /** The folder where the browser saves downloads. */
  readonly downloads: string;
  close(): Promise<void>;
}

interface Launch {
  /** The driver's command line, without the port. */
  readonly command: readonly [string, ...string[]];
  readonly capabilities: object;
  /** The path of Xvfb, for a browser that has no headless mode. */
  readonly xvfb?: string;
}

const LAUNCHES: Readonly<Record<BrowserName, (home: string) => Launch>> = {
  webkit: () => ({
    command: [need('WebKitWebDriver')],
    capabilities: { browserName: 'MiniBrowser' },
    xvfb: need('Xvfb'),
  }),
  firefox: (home) => ({
    command: [need('geckodriver'), '--websocket-port=0', `--profile-root=${home}`],
    capabilities: {
      browserName: 'firefox',
      'moz:firefoxOptions': {
        binary: need('firefox'),
        args: ['-headless'],
        prefs: {
          'browser.download.folderList': 2,
          'browser.download.dir': join(home, 'Downloads'),
          'network.dns.disabled': true,
          'network.proxy.allow_bypass': false,
          'network.proxy.failover_direct': false,
        },
      },
    },
  }),
};

/** Retries a failed start, because WebKit's browser exits before loading any page about once in 40 launches. */
export function launchBrowser(name: BrowserName, attempts = 3): Promise<RunningBrowser> {
  return launchOnce(name).catch((error: unknown) => {
    if (!(error instanceof NotStarted) || attempts === 1) throw error;
    console.warn(error.message);
    return launchBrowser(name, attempts - 1);
  });
}

async function launchOnce(name: BrowserName): Promise<RunningBrowser> {
  const home = mkdtempSync(join(tmpdir(), 'belay-browser-'));
  const children: ChildProcess[] = [];
  // All traffic beyond loopback goes to a proxy that closes each connection, so the browser reaches no other host.
  const blockingProxy = createServer((socket) => socket.destroy());
  const stop = async (): Promise<void> => {
    blockingProxy.close();
    for (const child of children.toReversed()) if (child.kill()) await once(child, 'exit');
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const { command, capabilities, xvfb } = LAUNCHES[name](home);
    const address = `127.0.0.1:${await listenOnLoopback(blockingProxy)}`;
    const proxy = { proxyType: 'manual', httpProxy: address, sslProxy: address, noProxy: ['127.0.0.1'] };
    const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home, LANG: 'C.UTF-8' };
    env.DBUS_SESSION_BUS_ADDRESS = env.DBUS_SYSTEM_BUS_ADDRESS = 'disabled:';
    // WebKit's sandbox does not start for root.
    if (process.getuid?.() === 0) env.WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS = '1';

    if (xvfb) {
      // Without -noreset, Xvfb restarts when its last client leaves, and rejects a client that connects meanwhile.
      const args = ['-displayfd', '1', '-noreset', '-nolisten', 'tcp', '-screen', '0', '1280x1024x24'];
      const display = spawn(xvfb, args, { stdio: ['ignore', 'pipe', 'ignore'] });
      children.push(display);
      const output = collectText(display.stdout);
      env.DISPLAY = `:${await until(
        () => /^\d+(?=\n)/.exec(output()),
        () => 'Xvfb to start',
      )}`;
    }

    const [program, ...args] = command;
    const url = new URL(`http://127.0.0.1:${await findFreePort()}`);
    const server = spawn(program, [...args, `--port=${url.port}`], { env });
    children.push(server);
    server.stdout.resume();
    const output = collectText(server.stderr);
    await until(
      () => fetch(`${url}status`).catch(() => undefined),
      () => `the driver of ${name}:\n${output()}`,
    );
    const builder = new Builder().disableEnvironmentOverrides().usingServer(url.origin);
    // WebKit's driver has no timeout of its own for a browser that fails to start.
    const timeout = sleep(START_MS, undefined, { ref: false }).then(() => {
      throw new NotStarted(`${name} did not start:\n${output()}`);
    });
    const driver = await Promise.race([builder.withCapabilities({ ...capabilities, proxy }).build(), timeout]);
    return { driver, downloads: join(home, 'Downloads'), close: () => driver.quit().finally(stop) };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Finds a free port beforehand, because WebKit's driver cannot report which port the kernel gave it. */
async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), 'close');
  return port;
}

function collectText(stream: Readable): () => string {
  let text = '';
  stream.on('data', (chunk) => {
    text += chunk;
  });
  return () => text;
}
