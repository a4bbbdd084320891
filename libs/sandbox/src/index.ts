// The sandbox for an agent's commands (X1 to X4): bubblewrap on Linux, and Seatbelt on macOS.
export type { SandboxUnavailable } from './backend.ts';
export { describeUnswitched, explainFailure, explainSilentFailure, showsBlockedWrite } from './explain-failure.ts';
export { saveRefs } from './git/save-refs.ts';
export { FileHider } from './hide-files.ts';
export type { PathRules, Profile, WorkspaceView } from './mounts/profile.ts';
export { listLoopbackPorts } from './network/loopback-ports.ts';
export { PolicyShell } from './policy-shell.ts';
export { Sandbox, type SandboxOptions } from './sandbox.ts';
