// The user's set-up as one turn uses it. It is read at the start of each turn, so an edit applies to the next.
import {
  type Catalogue,
  formatSetupPath,
  type InstructionSet,
  loadCatalogue,
  loadInstructions,
  type SavedPrompt,
  type SetupRoots,
} from '@belay/setup';
import type { StartFacts, Turn } from '../agent.ts';
import { readHistory } from '../context/history.ts';
import { fitInstructions, type InstructionFile } from '../context/instruction-files.ts';
import { loadStartFacts } from '../context/start-facts.ts';
import type { PromptInputs } from '../context/system-prompt.ts';
import type { Tool } from '../tools/tool.ts';
import { addLaterInstructions, isGuardedImport } from './later-instructions.ts';
import { listSkills, skillTool } from './skills.ts';
import { findTurnRoots } from './turn-roots.ts';

export class TurnSetup {
  readonly roots: SetupRoots;
  readonly instructions: InstructionSet;
  readonly catalogue: Catalogue;
  readonly tools: readonly Tool[];
  readonly #turn: Turn;
  readonly #start: StartFacts;
  readonly #skills: readonly SavedPrompt[];
  #fitted: { readonly limit: number; readonly files: readonly InstructionFile[] } | undefined;
  #knownDate: string;
  #hasWarned = false;

  static async load(turn: Turn): Promise<TurnSetup> {
    const roots: SetupRoots = {
      ...findTurnRoots(turn),
      asks: (path) => turn.asksToRead?.(path) ?? false,
    };
    const loaded = await Promise.all([loadStartFacts(turn), loadInstructions(roots), loadCatalogue(roots)]);
    return new TurnSetup(turn, roots, ...loaded);
  }

  constructor(turn: Turn, roots: SetupRoots, start: StartFacts, instructions: InstructionSet, catalogue: Catalogue) {
    this.roots = roots;
    this.instructions = instructions;
    this.catalogue = catalogue;
    this.#turn = turn;
    this.#start = start;
    this.#knownDate = start.date;
    this.#skills = catalogue.prompts.filter(({ isForModel }) => isForModel);
    this.tools = this.#skills.length > 0 ? [skillTool(this.#skills, turn)] : [];
    turn.setSkillFolders?.(catalogue.folders);
  }

  /** The parts of the system prompt that come from the set-up. */
  forPrompt(contextLimit: number, hasSkillTool: boolean): Pick<PromptInputs, 'start' | 'instructionFiles' | 'skills'> {
    const skills = hasSkillTool ? listSkills(this.#skills, contextLimit) : undefined;
    return { start: this.#start, instructionFiles: this.#fit(contextLimit), skills };
  }

  /** Call this before each request to the model. It adds to the history what the system prompt cannot hold. */
  async updateHistory(contextLimit: number): Promise<void> {
    this.#warnOfCuts(contextLimit);
    this.#tellDate();
    await addLaterInstructions(this.#turn, this.instructions, this.roots, contextLimit);
  }

  #fit(limit: number): readonly InstructionFile[] {
    if (this.#fitted?.limit !== limit) {
      const files = this.instructions.files.filter((file) => !isGuardedImport(file));
      this.#fitted = { limit, files: fitInstructions(files, this.#turn.settings(), limit) };
    }
    return this.#fitted.files;
  }

  /** Only before a conversation's first reply. */
  #warnOfCuts(contextLimit: number): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const names = this.#fit(contextLimit).flatMap(({ path, isWhole }) =>
      isWhole ? [] : formatSetupPath(path, this.roots),
    );
    if (names.length === 0) return;
    for (const item of this.#turn.history()) if (item.kind === 'step') return;
    const sentence = `The model does not get all of ${names.slice(0, 5).join(', ')}: /context says why.`;
    this.#turn.report({ type: 'notice', sentence });
  }

  #tellDate(): void {
    const today = new Date().toDateString();
    if (today === this.#knownDate) return;
    this.#knownDate = today;
    const text = `Today is ${today}.`;
    for (const { item } of readHistory(this.#turn)) if (item.kind === 'aside' && item.text === text) return;
    this.#turn.report({ type: 'remember', text });
  }
}
