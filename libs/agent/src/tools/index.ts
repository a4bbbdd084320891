// The built-in agent's tools.
import { bash } from './bash.ts';
import { edit } from './edit.ts';
import { grep } from './grep.ts';
import { list } from './list.ts';
import { read } from './read.ts';
import type { Tool } from './tool.ts';
import { write } from './write.ts';

export const TOOLS: readonly Tool[] = [bash, read, write, edit, grep, list];
