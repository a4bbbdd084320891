// A mock Cloudflare account for `belay relay deploy`, which runs the deployed Worker on a local workerd.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { workerdCommand } from '../relay/workerd.ts';

interface WranglerCall {
  readonly args: string[];
  readonly input: string;
  readonly output: string;
}

export class MockCloudflare {
  /** Each command line that wrangler was given. */
  readonly calls: string[] = [];
  token = '';
  /** A wrangler subcommand, such as `secret`, that should fail. */
  failing: string | undefined;
  readonly #folder: string;
  readonly #server = createServer(async (request, response) => {
    const call = (await json(request)) as WranglerCall;
    this.calls.push(call.args.join(' '));
    const fails = call.args[0] === this.failing;
    if (!fails) await this.#deploy(call);
    response.writeHead(fails ? 500 : 200).end();
  });
  #port = 0;
  #workerd: ChildProcess | undefined;

  constructor(folder: string) {
    this.#folder = join(folder, 'cloudflare');
    mkdirSync(this.#folder);
  }

  get url(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** Resolves with the environment variables that make belay use this mock. */
  async open(): Promise<Record<string, string>> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const wrangler = join(this.#folder, 'wrangler');
    const script = join(import.meta.dirname, 'mock-wrangler.ts');
    writeFileSync(wrangler, `#!/bin/sh\nexec '${process.execPath}' '${script}' "$@"\n`, { mode: 0o700 });
    return {
      BELAY_WRANGLER: wrangler,
      MOCK_CLOUDFLARE_URL: `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`,
    };
  }

  async close(): Promise<void> {
    this.#server.close();
    await this.#stop();
  }

  async #deploy({ args, input, output }: WranglerCall): Promise<void> {
    const { main, assets } = JSON.parse(readFileSync(args[args.indexOf('--config') + 1] ?? '', 'utf8'));
    if (args[0] === 'secret') this.token = input;
    await this.#stop();
    const paths = { scratch: this.#folder, folder: join(this.#folder, 'storage'), page: assets.directory };
    const [program = '', ...rest] = await workerdCommand({ ...paths, port: this.#port, loopback: false });
    copyFileSync(main, join(this.#folder, 'worker.js'));
    const workerd = spawn(program, rest, { env: { BELAY_RELAY_TOKEN: this.token } });
    this.#workerd = workerd;
    this.#port = JSON.parse((await once(workerd.stdout, 'data')).join()).port;
    if (args[0] === 'deploy') appendFileSync(output, `${JSON.stringify({ type: 'deploy', targets: [this.url] })}\n`);
  }

  async #stop(): Promise<void> {
    if (this.#workerd?.kill('SIGKILL')) await once(this.#workerd, 'exit');
  }
}
