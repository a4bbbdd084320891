// The engine's process, which a window or `serve` launches when no engine is running.

import { homedir } from 'node:os';
import { outsideAgents } from '@belay/acp';
import { type Agent, builtInAgent, shellTask } from '@belay/agent';
import type { Tool } from '@belay/agent/tool';
import { Engine, Store } from '@belay/engine';
import { type Guard, openGuard } from '@belay/guard';
import { diskRefusal, type Environment, type Home, readSettings, takeEngineLock } from '@belay/home';
import type { GuardServer } from '@belay/mcp/guard-server';
import { NoteStore } from '@belay/notes';
import { deviceName, leaveStopMark, listenLocally, reportStart, takeStopMark } from '@belay/transports/local';
import { systemClock } from '@belay/wire';
import { trustedPath } from '@belay/workspace';
import { keepAwake } from '@belay/workspace/processes';
import { BUILD } from '../build.ts';
import { checkpointing } from '../checkpointing.ts';
import type { Context } from '../context.ts';
import { MANUAL } from '../manual.ts';
import { sandboxing } from '../sandboxing.ts';

export async function engineRun(context: Context): Promise<number> {
  const { home } = context;
  // Google's SDK reads these from the process's environment, so they would affect every conversation.
  for (const name of Object.keys(process.env)) if (name.startsWith('GOOGLE_GENAI_USE_')) delete process.env[name];
  let lock: ReturnType<typeof takeEngineLock>;
  let running: Running;
  try {
    lock = takeEngineLock(home);
    // Another engine started first, and the launcher will connect to that one.
    if (!lock) {
      reportStart();
      return 0;
    }
    const notes = new NoteStore(home);
    running = await start(
      context,
      notes,
      builtInAgent({ extraTools: () => loadNoteTools(context, notes), manual: MANUAL }),
    );
  } catch (error) {
    lock?.release();
    reportStart(diskRefusal(home.root, error));
    return 1;
  }
  reportStart();
  const { engine, store, stopListening } = running;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void engine.exit('interrupted'));
  // An error in one conversation's callback must not end every other turn.
  process.on('uncaughtException', log).on('unhandledRejection', log);

  const why = await engine.exited;
  stopListening();
  const unfinished = store.active().some(({ state }) => state === 'running');
  store.close();
  engine.options.guard.close();
  if (why === 'stopped') recordStop(home);
  lock.release();
  if (why === 'replaced' && unfinished) await context.startEngine();
  return 0;
}

interface Running {
  readonly engine: Engine;
  readonly store: Store;
  readonly stopListening: () => void;
}

async function start(context: Context, notes: NoteStore, agent: Agent): Promise<Running> {
  const { home, program } = context;
  const store = Store.open(home.engineStore, systemClock);
  const lastStop = takeStopMark(home);
  const guard = openGuard(home, systemClock, process.env);
  const kept = checkpointing(home, guard, log);
  const engine = new Engine({
    ...kept,
    tasks: { ...kept.tasks, shell: shellTask(), 'opencode-change': approvalTask(context) },
    sandbox: { ...sandboxing(context), serveGuard: createGuardServing(home, guard, store) },
    ownCommand: [program.runtime, ...program.flags, program.script],
    keepAwake: () => keepAwake(trustedPath(process.env, home.root)),
    manual: MANUAL,
    store,
    guard,
    notes,
    agent,
    outside: outsideAgents(BUILD.version, () => loadNoteTools(context, notes)),
    home,
    log,
    clock: systemClock,
    build: BUILD,
    machine: deviceName(),
    userHome: homedir(),
    settings: (environment) => readSettings(home, environment ?? process.env),
    post: async (...request) => (await import('@belay/network')).post(...request),
    serve: async (request) => {
      const { loadKeys, serveRelay } = await import('@belay/transports/relay');
      return serveRelay({ ...request, keys: await loadKeys(home.root), clock: systemClock });
    },
  });
  if (lastStop === 'forced') stopResumedTurns(engine);
  const stopListening = await listenLocally(home, (peer, open, environment) =>
    engine.accept(peer, open, { folder: homedir(), environment }),
  );
  return { engine, store, stopListening };
}

function createGuardServing(
  home: Home,
  guard: Guard,
  store: Store,
): (workspace: string, settings: Environment) => Promise<void> {
  let server: Promise<GuardServer> | undefined;
  return async (workspace, settings) => {
    server ??= import('@belay/mcp/guard-server').then(({ GuardServer }) => new GuardServer(home, guard, log));
    const readGrants = async (): Promise<string[]> => store.grants.rulesFor({ id: '', workspace });
    await (await server).serve(workspace, { readSettings: () => settings, readGrants });
  };
}

async function loadNoteTools(context: Context, notes: NoteStore): Promise<Tool[]> {
  return (await import('../note-tools.ts')).createNoteTools(context, notes);
}

function approvalTask(context: Context): Agent {
  return {
    model: () => undefined,
    run: async (turn) => (await import('./mcp/opencode-change.ts')).approveChange(context, turn),
  };
}

/** Finishes a stop that the last engine was killed before completing. Open questions stay, as after any stop. */
function stopResumedTurns({ conversations }: Engine): void {
  for (const { working, turns, transcript } of conversations.all()) {
    if (working && transcript.status.turn) turns.stop(transcript.status.turn.id);
  }
}

function recordStop(home: Home): void {
  try {
    leaveStopMark(home, 'clean');
  } catch (error) {
    log(error);
  }
}

function log(error: unknown): void {
  console.error(new Date().toISOString(), error);
}
