// One request to an engine, for commands that have no window.
import { type EngineMessage, engineMessages, type Request, refusals } from '@belay/wire';
import { type Greeting, Link, type Reach } from './link.ts';

/** Connects once, and yields the engine's answers. A refusal is thrown. */
export async function* ask(reach: Reach, request: Request): AsyncGenerator<EngineMessage, void> {
  const { promise, resolve, reject } = Promise.withResolvers<Greeting>();
  const link: Link = new Link(reach, {
    patient: () => false,
    up: resolve,
    changed: () => {
      if (link.state.state === 'ended') reject(link.state.why ?? refusals.closed());
    },
  });
  link.start();
  try {
    const greeting = await promise;
    yield greeting.welcome;
    yield* greeting.connection.open(request).read(engineMessages);
    await link.errand;
  } finally {
    link.close();
  }
}

/** The answers of one type, once they have all come. */
export async function askFor<Type extends EngineMessage['type']>(
  reach: Reach,
  request: Request,
  type: Type,
): Promise<EngineMessage<Type>[]> {
  const answers: EngineMessage[] = [];
  for await (const answer of ask(reach, request)) if (answer.type === type) answers.push(answer);
  return answers as unknown as EngineMessage<Type>[];
}
