// Bugs to plant in the product's source as it loads, one for each invariant, to show that the simulation catches them.
import { registerHooks } from 'node:module';
import type { Invariant } from './invariants.ts';

interface Bug {
  readonly file: string;
  readonly sound: string;
  readonly buggy: string;
  /** A second check that would hide the bug. */
  readonly also?: Bug;
}

export const BUGS: Readonly<Record<Invariant, Bug>> = {
  // A window that comes back mid-reply skips what it missed of the page that was sealed meanwhile.
  replicas: {
    file: 'libs/client/src/session/transcript-reader.ts',
    sound: 'if (pages.every((page) => this.#read(page))) return true;',
    buggy: 'if (this.#read(live)) return true;',
  },
  // A redial does not put the window's claim back.
  keyboard: {
    file: 'libs/client/src/session/window-controls.ts',
    sound: 'this.#joined = { controls, send };\n    this.#writeClaim();',
    buggy: 'this.#joined = { controls, send };',
  },
  // A message leaves the outbox when the engine only asked to have it again later.
  messages: {
    file: 'libs/engine/src/rpc/dispatch-controls.ts',
    sound: "why.final ? 'refused' : 'retry'",
    buggy: "'done'",
  },
  // A draft is saved only when its window closes.
  drafts: {
    file: 'libs/client/src/drafts/draft-sync.ts',
    sound: 'if (known.draft.length < SMALL_LENGTH) void this.save();',
    buggy: 'if (known.draft.length < SMALL_LENGTH) return;',
  },
  // The queue does not wait for an edit.
  holds: {
    file: 'libs/conversation/src/transcript/queue.ts',
    sound: ' && !isHeldForEdit(status, next.id)',
    buggy: '',
  },
  // An answer need not name the question that is open.
  questions: {
    file: 'libs/engine/src/turn/tool-calls.ts',
    sound: 'questions.find((each) => each.id === id)',
    buggy: 'questions[0]',
    also: {
      file: 'libs/engine/src/rpc/controls/answer-question.ts',
      sound: 'if (isOpenQuestion(request, transcript.status))',
      buggy: '',
    },
  },
  // A call that a crash interrupted is forgotten, so the agent makes it again.
  tools: {
    file: 'libs/engine/src/turn/tool-calls.ts',
    sound: 'if (call.started) this.#close(call, UNKNOWN);',
    buggy: 'if (call.started) this.#transcript.set({ calls: [] });',
  },
  // A receipt is made as soon as a question is asked.
  receipts: {
    file: 'libs/engine/src/turn/tool-calls.ts',
    sound: "if (ruling.decision === 'ask') this.#ask(call, open, ruling);",
    buggy: "if (ruling.decision === 'ask') this.#ask(call, open, ruling), this.#guard.completeReceipts([], true);",
  },
};

export function plant({ file, sound, buggy, also }: Bug): void {
  if (also) plant(also);
  registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (!url.endsWith(file)) return loaded;
      const source = String(loaded.source);
      if (!source.includes(sound)) throw new Error(`${file} no longer has: ${sound}`);
      return { ...loaded, source: source.replace(sound, buggy) };
    },
  });
}
