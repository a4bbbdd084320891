// Finds the paths, commands and hosts in an external tool's JSON arguments, using key names and the shape of values.

import type { CallAnalysis } from './call-analysis.ts';
import { analyzeUrl, URL_START } from './known-programs.ts';
import { analyzeCommand } from './shell-command.ts';

const COMMAND_KEY = /^(command|cmd|script|shell|command ?line)s?$/;
const HOST_KEY = /\b(host|hostname|domain|url|uri|endpoint)s?$/;
const PATH_KEY = /\b(path|file|filename|filepath|dir|directory|folder|cwd|workdir|source|destination)s?$/;
const WRITING_TOOL = /\b(write|edit|patch|create|save|append|move|rename|copy|delete|remove|mkdir)\b/;
const LOOKS_LIKE_PATH = /^[.~]|\//;

export function analyzeJsonArguments(analysis: CallAnalysis, tool: string, args: unknown): void {
  const { workspace } = analysis.roots;
  const use = WRITING_TOOL.test(splitIntoWords(tool)) ? 'write' : 'read';
  // Use a work list rather than recursion, because the caller controls how deeply the value is nested.
  const pending: [key: string, value: unknown][] = [['', args]];
  for (const [key, value] of pending) {
    if (Array.isArray(value)) {
      const isArgv = COMMAND_KEY.test(key) && value.every((each) => typeof each === 'string');
      if (isArgv) analyzeCommand(analysis, value.join(' '), workspace);
      for (const each of value) pending.push([key, each]);
    } else if (typeof value === 'object' && value !== null) {
      for (const [name, each] of Object.entries(value)) pending.push([splitIntoWords(name), each]);
    } else if (typeof value === 'string' && value) {
      analysis.texts.push(value);
      if (COMMAND_KEY.test(key)) analyzeCommand(analysis, value, workspace);
      else if (URL_START.test(value.trim())) analyzeUrl(analysis, value.trim());
      else if (HOST_KEY.test(key) && !value.startsWith('/')) analysis.hosts.add(value);
      else if (PATH_KEY.test(key)) analysis.addPath(value, workspace, use);
      else if (LOOKS_LIKE_PATH.test(value)) analysis.addPath(value, workspace, 'mention');
    }
  }
}

/** `filePath` and `file_path` both become `file path`. */
const splitIntoWords = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_-]/g, ' ')
    .toLowerCase();
