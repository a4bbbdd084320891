// A faulty window, whose invalid update makes the engine start a new generation of the controls.
import { type DialOptions, EngineConnection } from '@belay/client';
import { Controls, newId } from '@belay/conversation';
import { engineMessages, type WindowMessage } from '@belay/wire';
import * as Y from 'yjs';

export function corruptControls(dialOptions: DialOptions, dir: string): void {
  const link: EngineConnection = new EngineConnection(dialOptions, {
    opening: () => ({ mode: 'latest', conversation: newId(), dir }),
    shouldRetry: () => false,
    changed: () => {},
    up: async ({ stream }) => {
      const send = (message: WindowMessage): void => stream.send(message);
      try {
        for await (const message of stream.read(engineMessages)) {
          if (message.type !== 'generation') continue;
          const forged = new Controls();
          forged.setClaim('someoneelse', { claim: 99, draft: 'none' });
          send({ type: 'join', window: newId(), first: true });
          send({ type: 'controls', generation: message.generation, data: Y.encodeStateAsUpdate(forged.doc) });
        }
      } catch {
        // The engine hangs up on it, as it should.
      }
      link.close();
    },
  });
  link.start();
}
