// A tool call: a line and a glimpse of what it did, or unfolded in full.
import {
  type CallBlock,
  linesOf,
  outcomeOf,
  outputLine,
  pathOf,
  QUIET_TOOLS,
  type Surface,
  sanitize,
  sanitizeLine,
  UNKNOWN_OUTCOME,
} from '@belay/client';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from '../icon.tsx';
import { Diff } from '../text/code.tsx';
import { PathLink, withPaths } from '../text/paths.tsx';
import { useWhole } from './whole.ts';

const OUTPUT_LINES = 4;
const DIFF_LINES = 14;

const MARKS: Readonly<Record<CallBlock['status'], IconName>> = {
  waiting: 'ring',
  running: 'running',
  ok: 'check',
  failed: 'close',
  denied: 'close',
  stopped: 'stop',
  unknown: 'question',
};

export function Call({ surface, call }: { readonly surface: Surface; readonly call: CallBlock }): VNode {
  const { status, tool } = call;
  const [open, setOpen] = useState(call.unfolded ?? false);
  const subject = useWhole(surface, call.subject, open);
  const patch = linesOf(sanitize(useWhole(surface, call.diff, open)));
  const diff = open ? patch : patch.slice(patch.findIndex((line) => line.startsWith('@@')) + 1);
  const output = linesOf(useWhole(surface, call.output, open).replace(/^\n+/, '').trimEnd());
  const glimpse = status !== 'waiting' && status !== 'denied';
  const showsDiff = diff.length > 0 && (open || (glimpse && status !== 'failed'));
  const showsOutput = open || (glimpse && !showsDiff && !(status === 'ok' && QUIET_TOOLS.includes(tool)));
  const printed = sanitize((open ? output : output.slice(-OUTPUT_LINES)).map(outputLine).join('\n'));
  const more = showsDiff ? diff.length > DIFF_LINES : showsOutput && output.length > OUTPUT_LINES;
  const named = open ? sanitize(subject) : sanitizeLine(subject.slice(0, 400));
  const toggle = (): void => setOpen(!open);
  return (
    <div class="tool" data-status={status} data-open={open}>
      <header>
        <Icon name={MARKS[status]} />
        <b>{sanitizeLine(tool)}</b>
        <code>{tool === 'bash' ? withPaths(named) : <PathLink path={pathOf(subject)}>{named}</PathLink>}</code>
        <small>{outcomeOf(call)}</small>
        <button
          type="button"
          aria-expanded={open}
          aria-label={`Details of ${sanitizeLine(tool)}, ${status}`}
          onClick={toggle}
        >
          <Icon name="open" />
        </button>
      </header>
      {status === 'unknown' && <p>{UNKNOWN_OUTCOME}</p>}
      {showsDiff && <Diff lines={open ? diff : diff.slice(0, DIFF_LINES)} />}
      {showsOutput && printed && <pre class="output">{open ? printed : withPaths(printed)}</pre>}
      {more && !open && status !== 'running' && (
        <button type="button" class="link" onClick={toggle}>
          Show all
        </button>
      )}
    </div>
  );
}
