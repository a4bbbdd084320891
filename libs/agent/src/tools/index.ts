// The built-in agent's tools.
import { bashTool } from './bash.ts';
import { edit } from './edit.ts';
import { grep } from './grep.ts';
import { jobTool } from './job-tool.ts';
import type { Jobs } from './jobs.ts';
import { list } from './list.ts';
import { read } from './read.ts';
import type { Tool } from './tool.ts';
import { write } from './write.ts';

export function toolsWith(jobs: Jobs): Tool[] {
  return [bashTool(jobs), read, write, edit, grep, list, jobTool(jobs)];
}
