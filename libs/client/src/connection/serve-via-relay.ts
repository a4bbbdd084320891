// Keeps this machine's engine serving: starts it, asks it to serve, and repeats both after a crash or an upgrade.
import { type EngineMessage, engineMessages, type Refusal, type Request, retryable } from '@belay/wire';
import { type DialOptions, EngineConnection } from './engine-connection.ts';

export interface KeptServing {
  /** Resolves when the relay first accepts the machine's name. Rejects if the first attempt fails. */
  readonly started: Promise<EngineMessage<'serving'>>;
  /** Resolves when serving is stopped, and rejects on a final refusal. */
  readonly stopped: Promise<void>;
  close(): void;
}

/** With `retryFirst`, a failed first attempt is retried too, and the promise for the start never settles. */
export function keepServing(
  dialOptions: DialOptions,
  request: Request<'serve'>,
  onMessage: (message: EngineMessage) => void,
  retryFirst = false,
): KeptServing {
  const up = Promise.withResolvers<EngineMessage<'serving'>>();
  const over = Promise.withResolvers<void>();
  let served = retryFirst;
  const engine: EngineConnection = new EngineConnection(dialOptions, {
    shouldRetry: () => served,
    changed: () => {
      if (engine.state.state !== 'ended') return;
      const { why } = engine.state;
      if (!served) up.reject(why ?? retryable('closed', 'Serving was stopped before it began.'));
      if (why && served) over.reject(why);
      else over.resolve();
    },
    up: async ({ connection }) => {
      try {
        for await (const message of connection.open(request).read(engineMessages)) {
          if (served) onMessage(message);
          else if (message.type !== 'serving') continue;
          else if (message.down) return engine.close(retryable('relay', message.down));
          else up.resolve(message);
          served = true;
        }
        engine.close();
      } catch (error) {
        if ((error as Refusal).final) engine.close(error as Refusal);
        else connection.close(error as Refusal);
      }
    },
  });
  engine.start();
  return { started: up.promise, stopped: over.promise, close: () => engine.close() };
}
