// Decides which tool calls go ahead and which are questions.
export { isInside, type Place, realPath } from '@belay/agent';
export { judge } from './judge.ts';
export type { Always, Verdict } from './verdict.ts';
