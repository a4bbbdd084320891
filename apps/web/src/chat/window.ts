// What a tab needs only once it opens a conversation. It is fetched after the first screen.
export { ViewModel } from '@belay/client/view-model';
export { Conversation } from './conversation.tsx';
