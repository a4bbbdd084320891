// What is under the review: its notices, the comment that is being written, a revert to confirm, and the send button.
import { formatCount, sanitizeLine } from '@belay/client';
import { formatPath, type Review } from '@belay/client/review';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from '../ui/icon.tsx';
import { Sentence } from '../ui/use-action.tsx';

export function ReviewDock({ review }: { readonly review: Review }): VNode {
  const { notice, status, editor, proposal, comments, deletedCount } = review;
  return (
    <div class="review-dock">
      <div role="status">
        {notice && (
          <p class={notice.tone}>
            <Sentence text={notice.text} />
          </p>
        )}
        {status && <p>{status}</p>}
      </div>
      {review.isShownStale && (
        <div class="actions">
          <p>This file has changed since it was shown.</p>
          <button type="button" class="button" onClick={() => review.reload()}>
            Show it now
          </button>
        </div>
      )}
      {!editor && !proposal && deletedCount > 0 && (
        <div class="actions">
          <p role="status">{formatCount(deletedCount, 'comment')} deleted.</p>
          <button type="button" class="button" onClick={() => review.restoreComment()}>
            {deletedCount > 1 ? 'Bring the last back' : 'Bring it back'}
          </button>
        </div>
      )}
      {editor && <Editor review={review} editor={editor} />}
      {proposal && <Confirmation review={review} question={proposal.question} />}
      {!editor && !proposal && comments.length > 0 && (
        <div class="actions">
          <button type="button" class="button primary" onClick={() => review.sendComments()}>
            Send {formatCount(comments.length, 'comment')}
          </button>
        </div>
      )}
    </div>
  );
}

function Editor({
  review,
  editor,
}: {
  readonly review: Review;
  readonly editor: NonNullable<Review['editor']>;
}): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), [editor]);
  const { path, line, quote } = editor.anchor;
  const press = ({ key, ctrlKey, metaKey }: KeyboardEvent): void =>
    void (key === 'Enter' && (ctrlKey || metaKey) && review.finishComment());
  return (
    <div class="comment-editor">
      <small>
        {formatPath(path.slice(path.lastIndexOf('/') + 1))}:{line} · <code>{sanitizeLine(quote)}</code>
      </small>
      <textarea
        ref={field}
        rows={2}
        dir="auto"
        aria-label="Comment"
        placeholder="Comment for the agent"
        value={editor.text}
        onInput={({ currentTarget }) => review.typeComment(currentTarget.value)}
        onKeyDown={press}
      />
      <div class="actions">
        {review.shown?.file.path === path && (
          <>
            <IconButton icon="send" label="Move to the line above" onClick={() => review.moveComment(-1)} />
            <IconButton icon="down" label="Move to the line below" onClick={() => review.moveComment(1)} />
          </>
        )}
        <p />
        <button type="button" class="button primary" onClick={() => review.finishComment()}>
          Done
        </button>
      </div>
    </div>
  );
}

function Confirmation({ review, question }: { readonly review: Review; readonly question: string }): VNode {
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => cancel.current?.focus(), [question]);
  return (
    <div class="actions confirmation">
      <p role="alert">
        <b>{question}</b>
      </p>
      <button type="button" class="button" ref={cancel} onClick={() => review.answerProposal(false)}>
        Cancel
      </button>
      <button type="button" class="button danger" onClick={() => review.answerProposal(true)}>
        Revert
      </button>
    </div>
  );
}
