// The readers of the sessions that outside agents keep, for the fuzzers.
export { listGeminiSessions } from './gemini-sessions.ts';
export { ReplayReader } from './past-turns.ts';
