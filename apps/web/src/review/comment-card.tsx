// A comment that has not been sent yet.
import { sanitize, sanitizeLine } from '@belay/client';
import { formatPath, type Review } from '@belay/client/review';
import type { ReviewComment } from '@belay/wire';
import type { VNode } from 'preact';
import { IconButton } from '../ui/icon.tsx';

interface CommentCardProps {
  readonly review: Review;
  readonly comment: ReviewComment;
  /** For a comment that is not drawn under its line. */
  readonly withPlace?: boolean;
}

export function CommentCard({ review, comment, withPlace }: CommentCardProps): VNode {
  const { path, line, quote, text } = comment;
  return (
    <div class="review-comment">
      <div>
        {withPlace && (
          <small title={formatPath(path)}>
            {formatPath(path.slice(path.lastIndexOf('/') + 1))}:{line} · <code>{sanitizeLine(quote)}</code>
          </small>
        )}
        <p dir="auto">{sanitize(text)}</p>
      </div>
      {review.editor?.saved?.id !== comment.id && (
        <>
          <IconButton icon="edit" label="Edit comment" onClick={() => review.editComment(comment)} />
          <IconButton icon="close" label="Delete comment" onClick={() => review.removeComment(comment)} />
        </>
      )}
    </div>
  );
}
