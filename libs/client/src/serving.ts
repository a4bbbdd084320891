// Keeps this machine's engine serving: starts it, asks it to serve, and does both again after a crash or an upgrade.
import { type EngineMessage, engineMessages, type Refusal, type Request, retryable } from '@belay/wire';
import { type DialOptions, EngineConnection } from './link.ts';

export interface KeptServing {
  /** Resolves when the relay has first taken the name, and rejects if the first try fails. */
  readonly up: Promise<EngineMessage<'serving'>>;
  /** Resolves when it is told to stop, and rejects on a final refusal. */
  readonly over: Promise<void>;
  close(): void;
}

/** If `patient`, it outlasts a first try that fails too, and `up` is never settled. */
export function keepServing(
  reach: DialOptions,
  request: Request<'serve'>,
  hear: (news: EngineMessage) => void,
  patient = false,
): KeptServing {
  const up = Promise.withResolvers<EngineMessage<'serving'>>();
  const over = Promise.withResolvers<void>();
  let served = patient;
  const link: EngineConnection = new EngineConnection(reach, {
    patient: () => served,
    changed: () => {
      if (link.state.state !== 'ended') return;
      const { why } = link.state;
      if (!served) up.reject(why ?? retryable('closed', 'Serving was stopped before it began.'));
      if (why && served) over.reject(why);
      else over.resolve();
    },
    up: async ({ connection }) => {
      try {
        for await (const news of connection.open(request).read(engineMessages)) {
          if (served) hear(news);
          else if (news.type !== 'serving') continue;
          else if (news.down) return link.close(retryable('relay', news.down));
          else up.resolve(news);
          served = true;
        }
        link.close();
      } catch (error) {
        if ((error as Refusal).final) link.close(error as Refusal);
        else connection.close(error as Refusal);
      }
    },
  });
  link.start();
  return { up: up.promise, over: over.promise, close: () => link.close() };
}
