// Analyzes a call according to its kind of action.
import type { GuardedCall } from '../guarded-call.ts';
import { analyzePath, CallAnalysis } from './call-analysis.ts';
import { analyzeJsonArguments } from './json-arguments.ts';
import { analyzeCommand } from './shell-command.ts';

export function analyzeCall({ action, roots }: GuardedCall): CallAnalysis {
  const analysis = new CallAnalysis(roots);
  switch (action.kind) {
    case 'read':
    case 'write':
      analysis.paths.push(analyzePath(action.path, action.kind));
      break;
    case 'run':
      analysis.texts.push(action.command);
      analyzeCommand(analysis, action.command, roots.workspace);
      break;
    case 'start':
      if (action.command) analyzeCommand(analysis, action.command, roots.workspace);
      if (action.url) analysis.hosts.add(action.url);
      break;
    case 'external':
      analyzeJsonArguments(analysis, action.name, action.args);
  }
  return analysis;
}
