// An outside agent's process, and the ACP connection to it.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import type { AgentPlace } from '@belay/agent';
import type { Environment } from '@belay/home';
import { redactStream } from '@belay/workspace';
import { lastErrorLine, parseJsonLine, StdioServer } from '@belay/workspace/processes';
import type { AgentProgram } from './find-agent.ts';
import { ServedCalls } from './served-calls.ts';
import { CLAUDE_MESSAGE, parseClaudeSignal, type Signal } from './signals.ts';

/** The process group is dead by then, but a daemon that it left behind could hold its pipes open for ever. */
const EXIT_WAIT_MS = 2_500;

export interface Listener {
  update(update: acp.SessionUpdate): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
  /** `withdrawn` aborts if the agent no longer wants the answer. */
  elicit(request: acp.CreateElicitationRequest, withdrawn: AbortSignal): Promise<acp.CreateElicitationResponse>;
  signal(signal: Signal | undefined): void;
  /** Gets the agent's error output as it comes, redacted. */
  errorOutput(text: string): void;
}

export class AgentProcess {
  readonly program: AgentProgram;
  readonly environment: Environment;
  readonly agent: acp.ClientContext;
  /** Resolves with why the process ended, and its last error output. */
  readonly ended: Promise<string>;
  readonly #process: StdioServer;
  readonly #connection: acp.ClientConnection;
  #served = new ServedCalls([]);

  constructor(program: AgentProgram, turn: AgentPlace, listener: Listener) {
    const [command = '', ...args] = [...(program.wrapper ?? []), program.command, ...program.args];
    this.program = program;
    // Not the settings: a key from belay's config would override the agent's own login, and be billed instead.
    const own = Object.entries(turn.environment() ?? process.env).filter(([name]) => !name.startsWith('BELAY_'));
    this.environment = withDirectLoopback(Object.fromEntries(own));
    const incoming = new TransformStream<acp.AnyMessage, acp.AnyMessage>();
    const writer = incoming.writable.getWriter();
    this.#process = new StdioServer({ command, args, cwd: turn.workspace, env: this.environment }, (line) => {
      const message = parseJsonLine(line);
      // The SDK dispatches in microtasks, so without this pause a response could overtake the updates before it.
      return isMessage(message) && writer.write(message).then(() => setImmediate());
    });
    this.#connection = acp
      .client({ name: 'belay' })
      .onNotification('session/update', ({ params: { update } }) => {
        if (!('toolCallId' in update && this.#served.has(update as acp.ToolCallUpdate))) listener.update(update);
      })
      .onRequest('session/request_permission', async ({ params }) => ({
        outcome: this.#served.permit(params) ?? (await listener.permit(params)),
      }))
      .onRequest('elicitation/create', ({ params, signal }) => listener.elicit(params, signal))
      .onNotification(CLAUDE_MESSAGE, parseClaudeSignal, ({ params }) => listener.signal(params))
      .connect({
        readable: incoming.readable,
        writable: new WritableStream({ write: (message) => this.#process.send(message) }),
      });
    this.agent = this.#connection.agent;
    const stderr = redactStream(this.#process.stderr, turn.settings());
    const errorOutput = lastErrorLine(copyTo(listener, stderr)).catch(() => '');
    void this.#process.ended.then(() => this.#connection.close());
    const told = Promise.all([this.#process.ended, errorOutput]).then((parts) => parts.filter(Boolean).join(': '));
    this.ended = Promise.race([told, this.#connection.closed.then(() => sleep(EXIT_WAIT_MS, 'it gave no reason'))]);
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get alive(): boolean {
    return !this.#connection.signal.aborted;
  }

  /** Names the tools that belay serves to this process. */
  serve(tools: readonly string[]): void {
    this.#served = new ServedCalls(tools);
  }

  /** Pending requests fail at once. The agent and its running tools are gone within two seconds. */
  close(): void {
    this.#connection.close();
    this.#process.close();
  }
}

/** A proxy could not reach the tool server, and must not get its token. */
function withDirectLoopback(env: Environment): Environment {
  const hasProxy = Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name));
  const direct = env.no_proxy ?? env.NO_PROXY;
  if (!hasProxy || direct === '*') return env;
  const hosts = direct ? `${direct},127.0.0.1` : '127.0.0.1';
  return { ...env, no_proxy: hosts, NO_PROXY: hosts };
}

async function* copyTo(listener: Listener, stderr: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const text of stderr) {
    listener.errorOutput(text);
    yield text;
  }
}

/** Some agents log JSON on stdout too. */
const isMessage = (value: unknown): value is acp.AnyMessage =>
  typeof value === 'object' && value !== null && 'jsonrpc' in value;
