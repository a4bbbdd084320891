// Requests to an engine over a connection that is dialled once, for commands that open no window.
import { type EngineMessage, engineMessages, type Request, refusals } from '@belay/wire';
import { type DialOptions, EngineConnection, type Greeting } from './engine-connection.ts';

/** Connects without redialling after a drop. The caller closes the connection, or hands it to a window. */
export function connect(
  dialOptions: DialOptions,
): Promise<{ readonly connection: EngineConnection; readonly greeting: Greeting }> {
  return new Promise((resolve, reject) => {
    let greeted = false;
    const connection: EngineConnection = new EngineConnection(dialOptions, {
      shouldRetry: () => false,
      up: (greeting) => {
        greeted = true;
        resolve({ connection, greeting });
      },
      changed: () => {
        if (connection.state.state === 'ended') reject(connection.state.why ?? refusals.closed());
        else if (greeted && !connection.greeting) connection.close();
      },
    });
    connection.start();
  });
}

/** Connects, yields the engine's welcome and its answers to `request`, and disconnects. Throws on a refusal. */
export async function* ask(dialOptions: DialOptions, request: Request): AsyncGenerator<EngineMessage, void> {
  const { connection, greeting } = await connect(dialOptions);
  try {
    yield greeting.welcome;
    yield* streamReplies(greeting, request);
    await connection.onConnectedDone;
  } finally {
    connection.close();
  }
}

export const streamReplies = ({ connection }: Greeting, request: Request): AsyncGenerator<EngineMessage, void> =>
  connection.open(request).read(engineMessages);

/** Waits for the last answer, and returns the answers of one type. */
export async function collectReplies<Type extends EngineMessage['type']>(
  answers: AsyncIterable<EngineMessage>,
  type: Type,
): Promise<EngineMessage<Type>[]> {
  const wanted: EngineMessage[] = [];
  for await (const answer of answers) if (answer.type === type) wanted.push(answer);
  return wanted as unknown as EngineMessage<Type>[];
}

/** Joins the pages with which the engine answers a `list` request. */
export async function readConversationList(
  answers: AsyncIterable<EngineMessage>,
): Promise<Omit<EngineMessage<'conversations'>, 'type'>> {
  const pages = await collectReplies(answers, 'conversations');
  return { workspace: pages.at(-1)?.workspace, conversations: pages.flatMap((page) => page.conversations) };
}

export const askFor = <Type extends EngineMessage['type']>(
  dialOptions: DialOptions,
  request: Request,
  type: Type,
): Promise<EngineMessage<Type>[]> => collectReplies(ask(dialOptions, request), type);
