// The scripted model behind `belay demo`. Whatever is typed, it streams, lists the workspace and raises a question.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ToolResult } from '../agent.ts';
import type { Step } from '../step.ts';
import type { Model, ModelRequest, Reply } from './model.ts';

interface ScriptedReply {
  readonly text: string;
  readonly call?: { readonly name: string; readonly arguments: Record<string, unknown> };
}

const MS_PER_WORD = 20;

const OPENING = `This is a **scripted demo**: no model is set, so I say the same whatever you type. The engine, the \
tools and the connection are real. For a real model, set a key and start again:

\`\`\`sh
export ANTHROPIC_API_KEY=...   # or OPENAI_, GEMINI_, OPENROUTER_
export BELAY_MODEL=ollama/ID   # or a local model, with no key
\`\`\`

First a look at the workspace. Reading inside it goes ahead without asking.`;

const ASKING = `Shell commands run in a sandbox, also without asking. Anything more is a **question**, and it waits \
for as long as you take. This command asks to run outside the sandbox, and only prints the name of the system.`;

const TO_TRY = `Send another message, and try these:

- **Close this window mid-reply**, then open it again. The turn goes on without you.
- **Open a second window.** Both show the same conversation, and either can answer a question.
- Press **Esc** to stop a turn, or type \`/help\`.`;

export function demoModel(): Model {
  return { contextLimit: 128_000, seesImages: false, call: streamReply };
}

async function streamReply({ items, signal, onText }: ModelRequest): Promise<Reply> {
  const thisTurn = items.slice(items.findLastIndex((item) => item.kind === 'prompt'));
  const { text, call } = nextReply(thisTurn.flatMap((item) => (item.kind === 'result' ? item.result : [])));
  for (const word of text.split(/(?<=\s)(?=\S)/)) {
    if (signal.aborted) break;
    onText('text', word);
    await sleep(MS_PER_WORD);
  }
  const content: Step['content'] = [{ type: 'text', text }];
  if (call) content.push({ type: 'toolCall', id: '', ...call });
  const origin = { api: 'demo', provider: 'demo', model: 'scripted demo' };
  return { kind: 'step', origin, content, tokens: 0, cost: 0, isCutOff: false };
}

function nextReply([listed, ran]: readonly ToolResult[]): ScriptedReply {
  if (!listed) return { text: OPENING, call: { name: 'list', arguments: { path: '.' } } };
  if (!ran)
    return {
      text: ASKING,
      call: {
        name: 'bash',
        arguments: { command: 'uname -sm', access: { outside: true, reason: 'To show a question.' } },
      },
    };
  return { text: `${outcome(ran)}\n\n${TO_TRY}` };
}

function outcome({ status, text }: ToolResult): string {
  if (status === 'ok') return `You allowed it, so it ran on the engine's machine, which is \`${text.trim()}\`.`;
  if (status === 'denied') return 'You denied it, so nothing ran. A real model is told that, and goes on without it.';
  return 'The command did not finish. A real model is told that, and decides what to do next.';
}
