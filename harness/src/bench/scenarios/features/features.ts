// Times each feature that has no scenario of its own, to find those that are slow or grow faster than their work.
import type { Row, Scenario } from '../../scenario.ts';
import { history } from './history.ts';
import { hooks } from './hooks.ts';
import { mcp } from './mcp.ts';
import { moves } from './moves.ts';
import { pageBoard } from './page-board.ts';
import { pageReview, terminalReview } from './reviews.ts';
import { setup } from './setup.ts';
import { tasks } from './tasks.ts';
import { tools } from './tools.ts';
import { undo } from './undo.ts';

const GROUPS = [tasks, moves, undo, terminalReview, pageReview, pageBoard, setup, tools, hooks, mcp, history];

export const features: Scenario = {
  about: 'tasks, undo, reviews, set-up, tools, hooks, imports and shares, at a usual size and at ten times that',
  async run(testbed): Promise<Row[]> {
    const rows: Row[] = [];
    for (const group of GROUPS.filter(({ name }) => testbed.isSelected({ name, ours: true })))
      rows.push(await group.measure(testbed));
    return rows;
  },
};
