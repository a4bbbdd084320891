// A shared conversation as its guest sees it: the transcript and the open question, with nothing to type or answer.
import { sanitizeLine, statusParts, type ViewModel } from '@belay/client';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ConnectionWarning } from '../chat/above-composer.tsx';
import { Announcer, useTitle } from '../chat/conversation.tsx';
import { LivePlan } from '../chat/plan.tsx';
import { QuestionCard } from '../chat/question-card.tsx';
import { Transcript } from '../chat/transcript.tsx';
import { Highlighter, HighlighterContext } from '../text/code.tsx';
import { ErrorMessage } from '../ui/use-action.tsx';
import { useChanges } from '../ui/use-changes.ts';

export function GuestConversation({ model }: { readonly model: ViewModel }): VNode {
  useChanges(model);
  const { view } = model;
  const [highlighter] = useState(() => new Highlighter());
  const name = view.title || 'Shared conversation';
  useTitle(name, view);
  const detail = statusParts({ ...view, title: undefined }).flatMap(({ text }) => text || []);
  return (
    <HighlighterContext.Provider value={highlighter}>
      <div class="app" data-pane="conversation">
        <main>
          <header class="bar">
            <div>
              <h1 dir="auto">{sanitizeLine(name.slice(0, 200))}</h1>
              <p>{detail.join(' · ')}</p>
            </div>
          </header>
          <Transcript sends={0} model={model} view={view} />
          <div class="dock">
            <div class="stack">{view.plan && !view.question && <LivePlan steps={view.plan} />}</div>
            {view.question && <QuestionCard key={view.question.id} surface={model} question={view.question} />}
            <ConnectionWarning connection={view.connection} ended={view.ended !== undefined} />
            {view.ended?.sentence ? (
              <ErrorMessage sentence={view.ended.sentence} />
            ) : (
              <div class="window-notice">
                <p>You are watching as a guest, and can only read.</p>
              </div>
            )}
          </div>
          <Announcer view={view} />
        </main>
      </div>
    </HighlighterContext.Provider>
  );
}
