// Requests to an engine, for commands that have no window.
import { type EngineMessage, engineMessages, type Request, refusals } from '@belay/wire';
import { type DialOptions, EngineConnection, type Greeting } from './link.ts';

/** Connects once: the link ends with its first connection. The caller closes it, or hands it to a window. */
export function connect(reach: DialOptions): Promise<{ readonly link: EngineConnection; readonly greeting: Greeting }> {
  return new Promise((resolve, reject) => {
    let greeted = false;
    const link: EngineConnection = new EngineConnection(reach, {
      patient: () => false,
      up: (greeting) => {
        greeted = true;
        resolve({ link, greeting });
      },
      changed: () => {
        if (link.state.state === 'ended') reject(link.state.why ?? refusals.closed());
        else if (greeted && !link.greeting) link.close();
      },
    });
    link.start();
  });
}

/** Connects once, and yields the engine's answers. A refusal is thrown. */
export async function* ask(reach: DialOptions, request: Request): AsyncGenerator<EngineMessage, void> {
  const { link, greeting } = await connect(reach);
  try {
    yield greeting.welcome;
    yield* answersTo(greeting, request);
    await link.errand;
  } finally {
    link.close();
  }
}

export const answersTo = ({ connection }: Greeting, request: Request): AsyncGenerator<EngineMessage, void> =>
  connection.open(request).read(engineMessages);

/** The answers of one type, once they have all come. */
export async function allOf<Type extends EngineMessage['type']>(
  answers: AsyncIterable<EngineMessage>,
  type: Type,
): Promise<EngineMessage<Type>[]> {
  const wanted: EngineMessage[] = [];
  for await (const answer of answers) if (answer.type === type) wanted.push(answer);
  return wanted as unknown as EngineMessage<Type>[];
}

export const askFor = <Type extends EngineMessage['type']>(
  reach: DialOptions,
  request: Request,
  type: Type,
): Promise<EngineMessage<Type>[]> => allOf(ask(reach, request), type);
