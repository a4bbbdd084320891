// Everything that a surface needs apart from drawing: sessions, windows, the view model and shared text formatting.
export { ASK_TOOL, head, nameOf } from '@belay/conversation';
export * from './attachments/upload-file.ts';
export { REWIND_SCOPES } from './commands/built-in/rewind.ts';
export {
  type ConnectionListener,
  type DialOptions,
  EngineConnection,
  type Greeting,
} from './connection/engine-connection.ts';
export { KEEP_CONNECTED } from './connection/keep-connected.ts';
export * from './connection/one-off-requests.ts';
export { type KeptServing, keepServing } from './connection/serve-via-relay.ts';
export type * from './device/device-files.ts';
export * from './device/device-store.ts';
export { syncRemovals } from './device/removed-conversations.ts';
export { isCopyReferenced } from './device/replica-keys.ts';
export { undelivered } from './device/unsent-input.ts';
export * from './diff/format-counts.ts';
export { type DiffLine, isCode, languageOf, NO_NEWLINE, numberOf, SIGNS } from './diff/parse-patch.ts';
export * from './diff/styled-diff.ts';
export type { ScriptEvent } from './events/turn-event.ts';
export type { DirectoryEntry, MachineDirectory } from './follow/machine-directory.ts';
export { answerQuestion, stopTurn } from './once/answer-and-stop.ts';
export type { Ending } from './once/endings.ts';
export { type OnceOptions, runOnce } from './once/run-once.ts';
export { formatSubject, TurnReport } from './once/turn-report.ts';
export { formatForm, formatTitledForm } from './once/typed-answers.ts';
export { waitForTurn } from './once/wait-for-turn.ts';
export type * from './ports/forwards.ts';
export { findPortLinks } from './ports/port-links.ts';
export type { Sink } from './remote/download-file.ts';
export type { Viewer } from './remote/file-viewer.ts';
export type { Listing, Located, RemoteFiles } from './remote/remote-files.ts';
export * from './search/match.ts';
export { listHolds } from './session/pending-messages.ts';
export { createGuestOptions, GUEST_QUESTION_HINT } from './sharing/guest-view.ts';
export * from './text/describe-error.ts';
export * from './text/export-document.ts';
export * from './text/filter-by-words.ts';
export * from './text/highlight-grammars.ts';
export * from './text/highlight-runs.ts';
export * from './text/markdown.ts';
export * from './text/paths.ts';
export * from './text/plan.ts';
export * from './text/resume-list.ts';
export * from './text/sanitize.ts';
export * from './text/saved-sessions.ts';
export * from './text/size.ts';
export * from './text/split-lines.ts';
export * from './text/status-line.ts';
export * from './text/time.ts';
export * from './text/tool-calls.ts';
export * from './text/wrap.ts';
export { AnswerDelay } from './view/answer-delay.ts';
export { CompletionMenu } from './view/completion-menu.ts';
export { describeTypedAnswer } from './view/denial-reason.ts';
export { collectValues, FieldDraft } from './view/form-draft.ts';
export { nextMode } from './view/modes.ts';
export type { Scrollback } from './view/scrollback.ts';
export type * from './view/surface-api.ts';
export type * from './view/view.ts';
// The class is in its own entry point, or the page's first screen would load it with this file.
export type { ViewModel } from './view/view-model.ts';
export { Window } from './window/window.ts';
export type { Target, WindowOptions } from './window/window-options.ts';
