// An open conversation: the transcript, and under it the pending messages, the question and the composer.

import { head, sanitizeLine, statusParts, type View, type ViewModel } from '@belay/client';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { BrowserFiles } from '../device/browser-files.ts';
import { FilesSheet } from '../files/files-sheet.tsx';
import { leaveSheetHistory } from '../files/sheet-history.ts';
import { ConnectedContext } from '../files/use-loaded.ts';
import { ReviewLayer } from '../review/review-layer.tsx';
import { formatRoute, type Route } from '../route.ts';
import { ConversationSearch } from '../search/conversation-search.tsx';
import type { TabSearch } from '../search/tab-search.ts';
import { Highlighter, HighlighterContext } from '../text/code.tsx';
import { ResolvePathsContext } from '../text/paths.tsx';
import { IconButton } from '../ui/icon.tsx';
import { ErrorMessage } from '../ui/use-action.tsx';
import { useChanges } from '../ui/use-changes.ts';
import { ConnectionWarning, NoticeBar, Queue, SubAgentBar } from './above-composer.tsx';
import { Composer } from './composer.tsx';
import { ModePicker } from './mode-picker.tsx';
import { LivePlan } from './plan.tsx';
import { QuestionCard } from './question-card.tsx';
import { TitleBar } from './title-bar.tsx';
import { Transcript } from './transcript.tsx';

/** About ten minutes of speech. */
const MAX_ANNOUNCED_LENGTH = 10_000;

interface ConversationProps {
  readonly model: ViewModel;
  readonly files: BrowserFiles;
  readonly title: string | undefined;
  readonly route: Route;
  readonly search: TabSearch;
}

export function Conversation({ model, files, title, route, search }: ConversationProps): VNode {
  useChanges(model);
  useChanges(search);
  const { view } = model;
  const [highlighter] = useState(() => new Highlighter());
  const connected = view.connection.state === 'connected';
  // Paths are resolved again after each turn, because the turn may have created the files.
  const resolvePaths = useMemo(() => (connected ? model.resolvePaths.bind(model) : undefined), [connected, !view.turn]);
  const [sends, setSends] = useState(0);
  const dropping = useDrop((dropped) => {
    // A window without the keyboard hides its tray, so a drop takes the keyboard as a tap would.
    if (model.view.watching) model.enter();
    model.attach(files.store(dropped));
  });
  const name = view.title || title || (view.blocks.length > 0 ? 'Conversation' : 'New conversation');
  useTitle(name, view);

  const detail = statusParts({ ...view, title: undefined }).flatMap(({ text }) => text || []);
  return (
    <HighlighterContext.Provider value={highlighter}>
      <ResolvePathsContext.Provider value={resolvePaths}>
        <TitleBar title={name} detail={detail.join(' · ')} waiting={view.elsewhere?.waiting}>
          <ModePicker surface={model} view={view} />
          <IconButton icon="search" label="Search this conversation" onClick={() => search.list()} />
          <IconButton icon="folder" label="Files" onClick={() => model.run('/files')} />
        </TitleBar>
        <ConnectedContext.Provider value={connected}>
          <Transcript
            key={search.match ?? view.conversation}
            start={search.match?.scrollback}
            sends={sends}
            model={model}
            view={view}
          />
        </ConnectedContext.Provider>
        <div class="dock">
          <ConversationSearch model={model} search={search} />
          <div class="stack">
            {view.isSubAgent && <SubAgentBar model={model} />}
            {view.plan && !view.question && <LivePlan steps={view.plan} />}
            <Queue model={model} view={view} />
            {view.notice?.text && <NoticeBar key={view.notice.text} model={model} notice={view.notice} />}
          </div>
          {view.question && <QuestionCard key={view.question.id} surface={model} question={view.question} />}
          <ConnectionWarning connection={view.connection} ended={view.ended !== undefined} />
          {view.ended?.sentence ? (
            <ErrorMessage sentence={view.ended.sentence} />
          ) : (
            <Composer model={model} view={view} files={files} sent={() => setSends(sends + 1)} />
          )}
        </div>
        {view.review && <ReviewLayer review={view.review} />}
        <Announcer view={view} />
        {dropping && <div class="dropping">Drop to attach</div>}
        {route.file !== undefined && (
          <FilesSheet
            remoteFiles={model.remoteFiles}
            connection={view.connection}
            path={route.file}
            address={(file) => formatRoute({ ...route, file })}
            close={leaveSheetHistory}
          />
        )}
      </ResolvePathsContext.Provider>
    </HighlighterContext.Provider>
  );
}

/** Announces each reply to a screen reader once it is complete, and not token by token. */
export function Announcer({ view }: { readonly view: View }): VNode {
  const last = view.blocks.findLast((block) => block.settled && (block.kind === 'reply' || block.kind === 'notice'));
  const [before] = useState(last?.id);
  const news = last && last.id !== before && 'text' in last && typeof last.text === 'string' ? last.text : '';
  return (
    <div class="visually-hidden" aria-live="polite">
      {useMemo(() => sanitizeLine(head(news, MAX_ANNOUNCED_LENGTH)), [news])}
      {news.length > MAX_ANNOUNCED_LENGTH && ' The rest is in the conversation.'}
    </div>
  );
}

/** Sets the tab's title. A background tab gets a dot for each event that would ring a terminal's bell. */
export function useTitle(name: string, { alert }: View): void {
  useEffect(() => {
    const show = (mark: string): void => {
      document.title = `${mark}${sanitizeLine(name.slice(0, 80))} · belay`;
    };
    const clear = (): void => show('');
    show(alert && document.hidden ? '● ' : '');
    document.addEventListener('visibilitychange', clear);
    return () => {
      document.removeEventListener('visibilitychange', clear);
      document.title = 'belay';
    };
  }, [name, alert]);
}

/** Handles dropped files, and returns whether files are being dragged over the page. */
function useDrop(take: (files: File[]) => void): boolean {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const on = (type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', then: (files: FileList) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        then(event.dataTransfer.files);
      };
      addEventListener(type, listener, controller);
    };
    on('dragenter', () => setDepth((now) => now + 1));
    on('dragleave', () => setDepth((now) => now - 1));
    on('dragover', () => {});
    on('drop', (files) => {
      setDepth(0);
      take([...files]);
    });
    return () => controller.abort();
  }, []);
  return depth > 0;
}
