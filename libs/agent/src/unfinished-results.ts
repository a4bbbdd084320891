// The results that are recorded for tool calls that did not finish.
import type { ToolResult } from './agent.ts';

export const NOT_RUN: ToolResult = { status: 'stopped', text: 'The turn ended before this call ran.' };

export const UNKNOWN: ToolResult = {
  status: 'unknown',
  text: 'This call was interrupted, and its outcome is unknown: it may have run in part, in full or not at all.',
};

export const LOST: ToolResult = {
  status: 'stopped',
  summary: 'the agent that asked has gone',
  text: 'The agent was interrupted while its question waited, so the question is closed and this call did not run.',
};

export const LEFT: ToolResult = {
  status: 'stopped',
  summary: 'left with the move',
  text: 'The sub-agent was paused here, to go on where the conversation moved. It may have done part of its work.',
};

export const MOVED: ToolResult = {
  status: 'stopped',
  summary: 'cancelled by the move',
  text: 'This call did not run, because the conversation was being moved to another machine.',
};
