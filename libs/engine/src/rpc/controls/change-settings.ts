// Handles the requests that change a conversation's model, mode, agent or title.
import { setTitle } from '../../conversation/title.ts';
import type { ControlHandler } from '../handler.ts';

export const chooseModel: ControlHandler<'model'> = ({ conversation }, { model }) =>
  conversation.selection.chooseModel(model);

export const chooseMode: ControlHandler<'mode'> = ({ conversation }, { mode }) =>
  conversation.selection.setOffers({ mode });

export const chooseAgent: ControlHandler<'agent'> = ({ conversation }, { agent }) =>
  conversation.selection.chooseAgent(agent);

export const rename: ControlHandler<'rename'> = ({ conversation: { transcript, store } }, { title }) =>
  setTitle(transcript, store, title, 'user');
