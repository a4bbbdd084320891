// `belay wait`: follows the feed until a conversation has nothing left to do, or needs a user.
import { questionSchema } from '@belay/conversation';
import { Alarm, engineMessages, moveRefusals, Refusal, type Request, refusals, type Summary } from '@belay/wire';
import { type DialOptions, EngineConnection, type Greeting } from '../connection/engine-connection.ts';
import { type LastTurn, readLastTurn } from '../connection/last-turn.ts';

/** A connection is tested this often, so that a dead one is replaced. */
const PING_MS = 10_000;

/** Once the engine has been reached, a lost connection is redialled for ever. */
export function waitForTurn(
  dialOptions: DialOptions,
  conversation: string,
  reconnecting: () => void,
): Promise<LastTurn> {
  const { promise, resolve, reject } = Promise.withResolvers<LastTurn>();
  let wasReached = false;
  let wasOffline = false;
  const engine: EngineConnection = new EngineConnection(dialOptions, {
    shouldRetry: () => wasReached,
    up: (greeting) => {
      wasReached = true;
      follow(greeting, conversation).then(resolve, (error: unknown) => {
        if (error instanceof Refusal && !error.final) greeting.connection.close(error);
        else reject(error);
      });
    },
    changed: () => {
      const { state } = engine;
      if (state.state === 'ended') reject(state.why ?? refusals.closed());
      else if (state.state === 'reconnecting' && wasReached && !wasOffline) reconnecting();
      wasOffline = state.state === 'reconnecting';
    },
  });
  const pingTimer: Alarm = new Alarm(dialOptions.clock, () => {
    engine.ping();
    pingTimer.set(PING_MS);
  });
  pingTimer.set(PING_MS);
  engine.start();
  return promise.finally(() => {
    pingTimer.clear();
    engine.close();
  });
}

async function follow(greeting: Greeting, conversation: string): Promise<LastTurn> {
  const feed = greeting.connection.open<Request>({ type: 'watch' });
  let turn = await readLastTurn(greeting, conversation);
  if (hasSettled(turn.summary)) return unlessMoved(turn);
  const { id } = turn.summary;
  for await (const message of feed.read(engineMessages)) {
    if (message.type !== 'conversations') continue;
    const summary = message.conversations.find((each) => each.id === id);
    if (summary ? !hasSettled(summary) : !message.removed?.includes(id)) continue;
    turn = await readLastTurn(greeting, id);
    if (hasSettled(turn.summary)) return unlessMoved(turn);
  }
  throw refusals.closed();
}

function unlessMoved(turn: LastTurn): LastTurn {
  const { id, moved } = turn.summary;
  if (moved) throw moveRefusals.moved(id, moved.machine);
  return turn;
}

/** The engine itself answers a question that has a timeout. */
const hasSettled = ({ state, question, moved }: Summary): boolean =>
  !!moved || (state === 'waiting' ? !questionSchema.safeParse(question).data?.timeout : state !== 'running');
