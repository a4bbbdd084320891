// Lists the sessions that outside agents keep themselves, and continues one as a conversation.
import type { AgentPlace, OutsideAgents } from '@belay/agent';
import { BUILT_IN, LivePage, newId } from '@belay/conversation';
import { final, type Request, type SavedSession } from '@belay/wire';
import { redact } from '@belay/workspace';
import { toOneLine } from '../../conversation/one-line.ts';
import { createAgentPlace } from '../../sandbox/agent-files.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';

const TITLE_LENGTH = 80;
const PER_MESSAGE = 100;

type Needs = 'store' | 'conversations' | 'outside' | 'settings' | 'sandbox' | 'home' | 'guard' | 'userHome';

export const listAgentSessions: StreamHandler<'agent-sessions', Needs> = async (context, { agent, ...where }) => {
  const { caller, stream } = context;
  const [outside, place] = [getOutside(context, agent), findPlace(context, where)];
  const settings = place.settings();
  // Among several, an agent that is logged out or cannot list must not hide the others' sessions.
  const listings = agent
    ? [outside.listSessions(agent, place)]
    : outside.installed(settings).map((name) => outside.listSessions(name, place).catch(() => []));
  const listed = (await caller.withHeartbeat(() => Promise.all(listings))).flat();
  const continued = listed.length > 0 ? findContinued(context, place.workspace) : new Map();
  const sessions = listed
    .filter((session) => !continued.has(keyOf(session)))
    .map((session) => ({ ...session, title: toOneLine(redact(session.title, settings), TITLE_LENGTH) }))
    .toSorted((a, b) => b.updated - a.updated);
  for (; sessions.length > 0 && stream.open; await stream.drained()) {
    stream.send({ type: 'agent-sessions', sessions: sessions.splice(0, PER_MESSAGE) });
  }
};

export const importSession: StreamHandler<'import-session', Needs> = async (context, { agent, session, ...where }) => {
  const { store, conversations, caller, stream } = context;
  const [outside, place] = [getOutside(context, agent), findPlace(context, where)];
  const { workspace } = place;
  // An agent that cannot list its sessions may still load one by its whole id.
  const listed = await caller.withHeartbeat(() => outside.listSessions(agent, place).catch(() => []));
  const matches = listed.filter(({ id }) => id.startsWith(session));
  const match = matches.length === 1 ? matches[0] : matches.find(({ id }) => id === session);
  if (!match && matches.length > 0) {
    throw final('ambiguous', `${matches.length} of ${agent}'s sessions start with ${session}: give more of the id.`);
  }
  const { id = session, title } = match ?? {};
  const sendIfContinued = (): boolean => {
    const conversation = findContinued(context, workspace).get(keyOf({ agent, id }));
    if (conversation) stream.send({ type: 'imported', conversation, workspace });
    return conversation !== undefined;
  };
  if (sendIfContinued()) return;
  const { writePastSession } = await import('../../conversation/write-past-session.ts');
  const past = await caller.withHeartbeat(() => outside.readSession(agent, id, place));
  // Another window may have imported it during the wait.
  if (sendIfContinued()) return;
  if (past.turns.length === 0) throw final('no-session', `${agent}'s session ${id} has no messages: choose another.`);
  const conversation = conversations.get(store.create(newId(), workspace));
  await writePastSession(conversation, { agent, id, title, settings: place.settings(), ...past });
  stream.send({ type: 'imported', conversation: conversation.store.id, workspace, turns: past.turns.length });
};

function getOutside({ outside }: StreamContext<Needs>, agent: string | undefined): OutsideAgents {
  if (outside && agent !== BUILT_IN) return outside;
  throw final('no-agent', 'Only an outside agent has sessions to import: `belay resume` lists the conversations.');
}

function findPlace(
  context: StreamContext<Needs>,
  where: Omit<Request<'agent-sessions'>, 'type' | 'agent'>,
): AgentPlace {
  const { caller } = context;
  const { environment } = caller.role.suppliesEnvironment ? where : caller.origin;
  return createAgentPlace(context, caller.resolveWorkspace(where.dir), () => environment);
}

const keyOf = ({ agent, id }: Pick<SavedSession, 'agent' | 'id'>): string => `${agent} ${id}`;

/** The conversation that continues each session. */
function findContinued({ store }: StreamContext<Needs>, workspace: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const summary of store.list()) {
    const updates = summary.workspace === workspace ? store.conversation(summary).updates() : [];
    const session = updates.length > 0 ? LivePage.load(updates).status.session : undefined;
    if (session?.conversation === summary.id) found.set(keyOf(session), summary.id);
  }
  return found;
}
