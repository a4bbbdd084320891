// A window for tests of the engine's requests, which writes drafts and controls with no client behind it.
import { applyWhole, type ControlRequest, Controls, capture, type Draft, newId } from '@belay/conversation';
import { type Connection, type EngineMessage, engineMessages, type Stream } from '@belay/wire';
import { CONVERSATION, HELLO, waitFor } from './test-engine.ts';

interface TestWindow {
  readonly stream: Stream;
  type(draft: Draft, text: string): void;
  write(requests: readonly ControlRequest[]): void;
  request(request: ControlRequest): Promise<EngineMessage<'ack'>>;
}

export async function greet(connection: Connection): Promise<Connection> {
  await waitFor(connection.open({ type: 'hello', ...HELLO }), 'welcome');
  connection.ping();
  return connection;
}

export async function openWindow(connection: Connection, conversation: string = CONVERSATION): Promise<TestWindow> {
  const stream: Stream = connection.open({ type: 'open', mode: 'new', conversation });
  const send = (message: { type: string } & Record<string, unknown>): void => stream.send(message);
  const { generation, data } = await waitFor(stream, 'generation');
  const controls = new Controls();
  applyWhole(controls.doc, data);
  send({ type: 'join', window: newId(), first: false });
  const write = (requests: readonly ControlRequest[]): void =>
    send({ type: 'controls', generation, data: capture(controls.doc, () => controls.request(requests)) });
  return {
    stream,
    write,
    type(draft: Draft, text: string): void {
      send({ type: 'draft', id: draft.id, data: capture(draft.doc, () => draft.setText(text)) });
    },
    request(request: ControlRequest): Promise<EngineMessage<'ack'>> {
      write([request]);
      return waitFor(stream, 'ack');
    },
  };
}

/** Returns a list that grows as messages of this type arrive. */
export function collect<Type extends EngineMessage['type']>(stream: Stream, type: Type): EngineMessage<Type>[] {
  const messages: EngineMessage<Type>[] = [];
  const read = async (): Promise<void> => {
    for await (const message of stream.read(engineMessages)) if (message.type === type) messages.push(message as never);
  };
  read().catch(() => {});
  return messages;
}
