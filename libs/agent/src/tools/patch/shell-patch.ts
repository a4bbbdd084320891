// Recognises a patch that a model sends as a shell command, as some were trained to, and makes it a call of the tool.
import type { StepCall } from '../../step.ts';
import { PATCH_TOOL } from './apply-patch.ts';

/** A space is matched in one way only, or a long run of them would take time that grows as its cube. */
const FOLDER = String.raw`[\w./@+-]+(?: +[\w./@+-]+)*`;
const CD = String.raw`(?:cd +(?<quote>['"]?)(?<folder>${FOLDER})\k<quote> *&& *)?`;
const HEREDOC = String.raw`<<-? *['"]?(?<word>\w+)['"]? *\r?\n(?<patch>[^]*)\n\k<word>`;
const SHELL_PATCH = new RegExp(`^${CD}apply_?patch *(?:${HEREDOC}|'(?<quoted>[^']*)')$`);
const PATH_HEADER = /\n\*\*\* (?:(?:Add|Update|Delete) File|Move to):[^\S\n]*(?=[^/~\s])/g;
const NOT_A_PROGRAM = `${PATCH_TOOL} is a tool and not a program, so nothing was run. Call the tool with the patch as \
its input, and run other commands in a call of their own.`;

/** The patch then goes through the guard and the hooks as the change to files that it is. Other calls are unchanged. */
export function redirectShellPatch(call: StepCall): StepCall {
  const { name, arguments: args } = call.block;
  if (name !== 'bash' || typeof args.command !== 'string' || !args.command.includes('*** Begin Patch')) return call;
  const command = args.command.trim();
  const { folder, patch, quoted } = SHELL_PATCH.exec(command)?.groups ?? {};
  const text = patch ?? quoted;
  if (text === undefined) {
    const runsIt = /(^|[|;&] *)apply_?patch\b/m.test(command.slice(0, command.indexOf('*** Begin Patch')));
    return runsIt ? { ...call, block: { ...call.block, argumentsError: NOT_A_PROGRAM } } : call;
  }
  const input = folder ? text.replace(PATH_HEADER, (header) => `${header}${folder}/`) : text;
  return { ...call, block: { ...call.block, name: PATCH_TOOL, arguments: { input } } };
}
