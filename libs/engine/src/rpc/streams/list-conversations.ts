// Lists the engine's conversations, and streams changes to their activity.
import type { StreamHandler } from '../handler.ts';

const ROWS_PER_MESSAGE = 500;

export const listConversations: StreamHandler<'list', 'store'> = async ({ store, caller, stream }, { dir }) => {
  const workspace = caller.resolveWorkspace(dir);
  const conversations = store.list();
  do {
    stream.send({ type: 'conversations', workspace, conversations: conversations.splice(0, ROWS_PER_MESSAGE) });
    await stream.drained();
  } while (conversations.length > 0 && stream.open);
};

export const watchConversations: StreamHandler<'watch', 'store' | 'conversations'> = (context) => {
  const { store, conversations, stream } = context;
  const stopListening = conversations.changes.listen((id) => {
    const summary = store.find(id);
    if (summary) stream.send({ type: 'conversations', conversations: [summary] });
  });
  return stream.waitForEnd().finally(stopListening);
};
