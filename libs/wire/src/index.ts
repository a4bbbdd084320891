// The protocol between a surface and an engine, independent of the transport.

export { BEAT_MS, untilNextBeat } from './beat.ts';
export * from './clock.ts';
export * from './connection/connection.ts';
export { concat, decodeFrame } from './connection/frame.ts';
export type { Message } from './connection/message.ts';
export * from './connection/redial.ts';
export type { Stream } from './connection/stream.ts';
export * from './connection/transport.ts';
export * from './loopback.ts';
export type { SavedSession } from './protocol/agent-sessions.ts';
export * from './protocol/apply.ts';
export * from './protocol/feed.ts';
export { hashSchema, idSchema } from './protocol/fields.ts';
export {
  type FolderRow,
  type Found,
  LISTING_ROWS,
  MAX_PATH_LENGTH,
  MAX_STAT_PATHS,
  type Prefix,
} from './protocol/files.ts';
export * from './protocol/forwarding.ts';
export * from './protocol/messages.ts';
export * from './protocol/move.ts';
export * from './protocol/notes.ts';
export * from './protocol/ports.ts';
export * from './protocol/push.ts';
export * from './protocol/remote-commands.ts';
export * from './protocol/review.ts';
export type { Grant } from './protocol/sandbox.ts';
export {
  type Hit,
  MAX_EXCERPT_LENGTH,
  MAX_QUERY_LENGTH,
  type Place,
  toSearchPattern,
  toWordPatterns,
} from './protocol/search.ts';
export type { ArgumentCompletion, CustomCommand, ServerStatus } from './protocol/setup.ts';
export { MAX_SHARE_MS, type ShareSummary } from './protocol/sharing.ts';
export * from './protocol/version.ts';
export * from './refusals/commands.ts';
export * from './refusals/did-you-mean.ts';
export * from './refusals/engine.ts';
export * from './refusals/files.ts';
export * from './refusals/folders.ts';
export * from './refusals/forms.ts';
export * from './refusals/hosting.ts';
export { limitRefusals } from './refusals/limits.ts';
export * from './refusals/machines.ts';
export * from './refusals/move.ts';
export * from './refusals/notes.ts';
export * from './refusals/ports.ts';
export * from './refusals/refusal.ts';
export * from './refusals/relay.ts';
export { sandboxRefusals } from './refusals/sandbox.ts';
export * from './refusals/sharing.ts';
export * from './refusals/ssh.ts';
export * from './refusals/sub-agents.ts';
export * from './serial-queue.ts';
