// Runs Cloudflare's wrangler to deploy the Worker and the web page that are bundled with belay.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf, type Home } from '@belay/home';
import type { Program } from '@belay/transports/local';
import { hostingRefusals } from '@belay/wire';
import * as z from 'zod/mini';

/** Wrangler is twenty times belay's size, so it is fetched on demand. A test checks this against package-lock.json. */
export const WRANGLER = 'wrangler@4.173.1';

const deployedSchema = z.object({ type: z.literal('deploy'), targets: z.array(z.string()) });

export class Wrangler {
  /** The config is copied here because wrangler writes beside it, and belay's package may be read-only. */
  readonly #folder: string;
  readonly #config: string;
  readonly #output: string;
  readonly #command: readonly [string, ...string[]];

  constructor(home: Home, program: Program, name: string) {
    // Not in the shared temp folder: npx would run a wrangler that anyone had put in a parent folder's node_modules.
    this.#folder = mkdtempSync(home.run('deploy-'));
    this.#config = join(this.#folder, 'wrangler.json');
    this.#output = join(this.#folder, 'output.jsonl');
    const built = join(dirname(program.script), 'relay');
    const { main, assets, ...rest } = JSON.parse(readFileSync(join(built, 'wrangler.json'), 'utf8'));
    const paths = { main: join(built, main), assets: { ...assets, directory: join(built, assets.directory) } };
    writeFileSync(this.#config, JSON.stringify({ ...rest, ...paths, name }));
    this.#command = chooseCommand(program);
  }

  dryRun(): Promise<void> {
    return this.#run(['deploy', '--dry-run']);
  }

  /** Keeps existing secrets and registered names. Resolves with the Worker's address, if it has one. */
  async deploy(): Promise<string | undefined> {
    writeFileSync(this.#output, '');
    await this.#run(['deploy']);
    const entries = readFileSync(this.#output, 'utf8').match(/.+/g) ?? [];
    const targets = entries.flatMap((line) => deployedSchema.safeParse(JSON.parse(line)).data?.targets ?? []);
    return targets.find((target) => /^https?:\/\//.test(target));
  }

  setToken(token: string): Promise<void> {
    return this.#run(['secret', 'put', 'BELAY_RELAY_TOKEN'], token);
  }

  close(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #run(args: readonly string[], input?: string): Promise<void> {
    const [program, ...first] = this.#command;
    const quiet = { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', DENO_NO_UPDATE_CHECK: '1' };
    const child = spawn(program, [...first, ...args, '--config', this.#config], {
      cwd: this.#folder,
      // npx would otherwise keep its bytecode in the shared temp folder.
      env: { ...quiet, ...process.env, NODE_DISABLE_COMPILE_CACHE: '1', WRANGLER_OUTPUT_FILE_PATH: this.#output },
      // Wrangler prompts for a login and an account only if both stdin and stdout are the terminal.
      stdio: [input === undefined ? 'inherit' : 'pipe', 'inherit', 'inherit'],
    });
    child.stdin?.on('error', () => {}).end(input);
    const [status] = await once(child, 'exit').catch((error) => {
      throw hostingRefusals.noWrangler(`${program}: ${causeOf(error)}`);
    });
    if (status !== 0) throw hostingRefusals.wranglerFailed(args.join(' '));
  }
}

/** If belay is running on Deno, the Node on PATH may be too old for wrangler as well. */
function chooseCommand({ runtime }: Program): [string, ...string[]] {
  if (process.env.BELAY_WRANGLER) return [process.env.BELAY_WRANGLER];
  if (process.versions.deno) return [runtime, 'run', '--allow-all', '--no-config', '--no-lock', `npm:${WRANGLER}`];
  return ['npx', '--yes', '--ignore-scripts', WRANGLER];
}
