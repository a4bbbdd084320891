// An open conversation: the transcript, and under it all that waits for the person.
import { sanitizeLine, statusParts, type View, type ViewModel } from '@belay/client';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Refused } from '../attempt.tsx';
import type { BrowserFiles } from '../device/files.ts';
import { Files } from '../files/files.tsx';
import { leaveTrail } from '../files/trail.ts';
import { IconButton } from '../icon.tsx';
import { hashOf, type Route } from '../route.ts';
import { useChanges } from '../signal.ts';
import { Colours, ColoursContext } from '../text/code.tsx';
import { Links, LinksContext } from '../text/paths.tsx';
import { Bar } from './bar.tsx';
import { Card } from './card.tsx';
import { Composer } from './composer.tsx';
import { Transcript } from './transcript.tsx';
import { Aside, LinkState, Queue } from './waiting.tsx';

interface ConversationProps {
  readonly model: ViewModel;
  readonly files: BrowserFiles;
  readonly title: string | undefined;
  readonly route: Route;
}

export function Conversation({ model, files, title, route }: ConversationProps): VNode {
  useChanges(model);
  const { view } = model;
  const [colours] = useState(() => new Colours());
  const connected = view.link.state === 'connected';
  // A turn may have made files that were only names before it.
  const links = useMemo(() => (connected ? new Links(model) : undefined), [connected, view.turn === undefined]);
  const [sends, setSends] = useState(0);
  const dropping = useDrop((dropped) => {
    // A watcher's tray is out of sight, so a drop takes the keyboard as a tap would.
    if (model.view.watching) model.enter();
    model.attach(files.take(dropped));
  });
  const name = view.title || title || (view.blocks.length > 0 ? 'Conversation' : 'New conversation');
  useTitle(name, view);

  const detail = statusParts({ ...view, title: undefined }).flatMap(({ text }) => text || []);
  return (
    <ColoursContext.Provider value={colours}>
      <LinksContext.Provider value={links}>
        <Bar title={name} detail={detail.join(' · ')}>
          <IconButton icon="folder" label="Files" onClick={() => model.run('/files')} />
        </Bar>
        <Transcript key={view.conversation} sends={sends} model={model} view={view} />
        <div class="dock">
          <div class="stack">
            <Queue model={model} view={view} />
            {view.aside?.text && <Aside key={view.aside.text} model={model} aside={view.aside} />}
          </div>
          {view.question && <Card key={view.question.id} surface={model} question={view.question} />}
          <LinkState link={view.link} ended={view.ended !== undefined} />
          {view.ended?.sentence ? (
            <Refused sentence={view.ended.sentence} />
          ) : (
            <Composer model={model} view={view} files={files} sent={() => setSends(sends + 1)} />
          )}
        </div>
        <Announcer view={view} />
        {dropping && <div class="dropping">Drop to attach</div>}
        {route.file !== undefined && (
          <Files
            far={model.window.far}
            path={route.file}
            address={(file) => hashOf({ ...route, file })}
            close={leaveTrail}
          />
        )}
      </LinksContext.Provider>
    </ColoursContext.Provider>
  );
}

/** A screen reader hears each reply once, whole, rather than every token of it. */
function Announcer({ view }: { readonly view: View }): VNode {
  const last = view.blocks.findLast((block) => block.settled && (block.kind === 'reply' || block.kind === 'notice'));
  const [before] = useState(last?.id);
  const news = last && last.id !== before && 'text' in last && typeof last.text === 'string' ? last.text : '';
  return (
    <div class="unseen" aria-live="polite">
      {useMemo(() => sanitizeLine(news), [news])}
    </div>
  );
}

/** A tab in the background shows a mark for what would ring a terminal's bell. */
function useTitle(name: string, { alert }: View): void {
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

/** Whether files are being held over the page. */
function useDrop(take: (files: File[]) => void): boolean {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const over = new AbortController();
    const on = (type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', then: (files: FileList) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        then(event.dataTransfer.files);
      };
      addEventListener(type, listener, over);
    };
    on('dragenter', () => setDepth((now) => now + 1));
    on('dragleave', () => setDepth((now) => now - 1));
    on('dragover', () => {});
    on('drop', (files) => {
      setDepth(0);
      take([...files]);
    });
    return () => over.abort();
  }, []);
  return depth > 0;
}
