// Serves the guard to the wrappers and plugins that outside agents start, which cannot open BELAY_HOME themselves.
import { randomBytes, randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dirname } from 'node:path';
import { type Guard, rootsOf } from '@belay/guard';
import { type Home, makeFolder, replaceFile } from '@belay/home';
import { startLoopbackServer } from '@belay/network/loopback-server';
import { contains, realPath } from '@belay/workspace';
import { readLines } from '@belay/workspace/processes';
import type { ExternalCall } from '../external-guard.ts';
import { type HookSupport, LocalGuard } from '../local-guard.ts';
import { requestSchema, sourceSchema } from './protocol.ts';

export class GuardServer {
  readonly #home: Home;
  readonly #guard: Guard;
  readonly #log: (error: unknown) => void;
  /** A client may ask only about a workspace in which an agent has been started. */
  readonly #workspaces = new Map<string, HookSupport>();
  #listening: Promise<void> | undefined;

  constructor(home: Home, guard: Guard, log: (error: unknown) => void) {
    this.#home = home;
    this.#guard = guard;
    this.#log = log;
  }

  async serve(workspace: string, hooks: HookSupport): Promise<void> {
    this.#workspaces.set(realPath(workspace), hooks);
    this.#listening ??= this.#listen().catch((error) => {
      this.#listening = undefined;
      throw error;
    });
    await this.#listening;
  }

  async #listen(): Promise<void> {
    const token = randomBytes(24).toString('hex');
    const handle = this.#handle.bind(this);
    const { url, server } = await startLoopbackServer({ port: 0, token, client: 'program', handle });
    // A request lasts as long as its client.
    server.requestTimeout = 0;
    server.unref();
    makeFolder(dirname(this.#home.guardAddress));
    replaceFile(this.#home.guardAddress, JSON.stringify({ url, token }));
  }

  async #handle(request: IncomingMessage, response: ServerResponse, path: string): Promise<boolean> {
    const query = new URLSearchParams(path.slice(path.indexOf('?')));
    const folder = query.get('folder') ?? '';
    const innermostFirst = [...this.#workspaces].sort(([a], [b]) => b.length - a.length);
    const [workspace, hooks] = innermostFirst.find(([each]) => contains(each, folder)) ?? [];
    if (!workspace || !hooks) return false;
    const source = sourceSchema.parse(query.get('source'));
    response.writeHead(200).flushHeaders();
    await this.#answer(
      new LocalGuard(this.#guard, rootsOf(this.#home, workspace), source, this.#log, hooks),
      request,
      response,
    );
    response.end();
    return true;
  }

  async #answer(guard: LocalGuard, input: IncomingMessage, output: ServerResponse): Promise<void> {
    /** By the client's id. Each gets a new one, so that a client can name only its own calls. */
    const open = new Map<string, ExternalCall>();
    try {
      for await (const line of readLines(input)) {
        const request = requestSchema.parse(JSON.parse(line));
        if (request.type === 'before') {
          const call = open.get(request.call.id) ?? { ...request.call, id: randomUUID() };
          open.set(request.call.id, call);
          const ruling = await guard.before(call, request.answer);
          if (ruling.decision === 'deny') open.delete(request.call.id);
          output.write(`${JSON.stringify(ruling)}\n`);
        } else if (request.type === 'after') {
          const call = open.get(request.id);
          open.delete(request.id);
          if (call) guard.after(call.id, request.outcome);
        } else guard.spend(request.cost);
      }
    } finally {
      for (const { id } of open.values()) this.#guard.abandon(id);
    }
  }
}
