// Says what a failed model call means: whether to try again, and what a person can do about it.

import type { Environment } from '@belay/home';
import { BadProxy } from '@belay/network';
import { redact } from '@belay/workspace';
import type { AssistantMessage } from '@earendil-works/pi-ai';
import * as z from 'zod';
import { type Choice, where } from './choice.ts';
import { RESETS } from './connection.ts';
import type { Seen } from './exchange.ts';
import type { Failure } from './model.ts';

const LATER = 'send a message to try again';
const LONGEST_RETRY_AFTER_MS = 300_000;
const MAX_DETAIL_CHARACTERS = 240;
/** Reasons for ending a stream that blame the provider or a slip of the model's, rather than the request. */
const PASSING_STOPS = ['error', 'failed', 'network_error', 'MALFORMED_FUNCTION_CALL', 'OTHER'];

const ErrorBody = z.object({
  error: z.union([
    z.string().transform((message) => ({ message, code: undefined, details: undefined })),
    z.object({
      message: z.string(),
      code: z.unknown().optional(),
      details: z
        .array(z.object({ reason: z.string().optional() }))
        .optional()
        .catch(undefined),
    }),
  ]),
});

type Ending = Pick<AssistantMessage, 'errorMessage' | 'rawStopReason'> & { readonly isOverflow?: boolean };

export function explain(message: Ending, seen: Seen, choice: Choice, settings: Environment): Failure {
  const { label, urlVariable } = choice.provider;
  const { status = 0 } = seen;
  const error = errorIn(seen.body);
  const quote = (text: string | undefined): string => quoted(text, settings);
  const detail = quote(error?.message ?? message.errorMessage);
  const check = (variable: string): string => `check ${where(variable, settings)}`;

  if (seen.stalled) {
    return { kind: 'passing', cause: `${label} sent nothing for ${choice.patienceMs / 1000} s`, mend: LATER };
  }
  if (seen.error) return unreachable(seen, choice, settings);
  // Google answers a bad key with 400.
  if (status === 401 || error?.details?.some(({ reason }) => reason === 'API_KEY_INVALID')) {
    // No detail, because providers quote part of the key.
    const cause = choice.key ? `${label} refused the key` : `${label} needs a key`;
    return { kind: 'final', cause, mend: `set ${where(choice.keyVariable, settings)}` };
  }
  if (status === 403)
    return { kind: 'final', cause: `${label} denied access${detail}`, mend: check(choice.keyVariable) };
  if (status === 407) return { kind: 'final', cause: 'The proxy wants a login', mend: 'put it in HTTPS_PROXY' };
  if (status === 402 || error?.code === 'insufficient_quota') {
    return { kind: 'final', cause: `${label} says the account is out of credit`, mend: `add some, then ${LATER}` };
  }
  if (status === 404) {
    const cause = `${label} has no model "${choice.id}" at ${new URL(choice.url).host}`;
    return {
      kind: 'final',
      cause,
      mend: `pass --model, or check ${urlVariable} and ${where('BELAY_MODEL', settings)}`,
    };
  }
  if (status === 413 || (status !== 429 && message.isOverflow)) return overflow(choice);
  if (status === 408 || status === 409 || status === 429 || status >= 500) {
    const cause =
      status === 429
        ? `${label} is limiting requests`
        : `${label} failed with status ${status}${quote(error?.message)}`;
    const waitMs = waitFor(seen.retryAfter);
    if (waitMs === undefined || waitMs <= LONGEST_RETRY_AFTER_MS)
      return { kind: 'passing', cause, mend: LATER, waitMs };
    return { kind: 'final', cause, mend: `${LATER} in ${Math.ceil(waitMs / 60_000)} minutes` };
  }
  if (status >= 400)
    return { kind: 'rejected', cause: `${label} refused the request${detail}`, mend: check('BELAY_MODEL') };
  if (status !== 200) return { kind: 'final', cause: `${label} gave no reply${detail}`, mend: check(urlVariable) };
  if (message.rawStopReason && !PASSING_STOPS.includes(message.rawStopReason)) {
    return {
      kind: 'final',
      cause: `${label} ended the reply${detail}`,
      mend: 'reword the message, or try another model',
    };
  }
  return { kind: 'passing', cause: `The reply was cut short${detail}`, mend: LATER };
}

export function overflow({ id }: Choice): Failure {
  const mend = 'send a shorter message, or start a new conversation';
  return { kind: 'overflow', cause: `The conversation is too long for ${id}`, mend };
}

export function suspectedTruncation({ provider }: Choice): Failure {
  return { kind: 'passing', cause: `${provider.label} counted fewer tokens than it was sent`, mend: LATER, waitMs: 0 };
}

export function truncation({ provider }: Choice, tokens: number, settings: Environment): Failure {
  const cause = `${provider.label} dropped part of the conversation, and read only ${tokens.toLocaleString('en')} tokens`;
  const mend = `give the server a larger context, and put its size in ${where('BELAY_MODEL_CONTEXT', settings)}`;
  return { kind: 'overflow', cause, mend };
}

function unreachable({ error, proxied }: Seen, choice: Choice, settings: Environment): Failure {
  const code = error instanceof BadProxy ? error.message : (error?.code ?? 'no connection');
  const way = proxied ? ' through the proxy' : '';
  const cause = `${choice.provider.label} cannot be reached at ${new URL(choice.url).host}${way} (${code})`;
  if (error instanceof BadProxy) {
    return { kind: 'final', cause, mend: "mend HTTPS_PROXY, HTTP_PROXY or ALL_PROXY on the engine's machine" };
  }
  if (/CERT|SIGNATURE/.test(code)) {
    return { kind: 'final', cause, mend: "name its authority's file in NODE_EXTRA_CA_CERTS on the engine's machine" };
  }
  const mend = `check that it is up, and ${where(choice.provider.urlVariable, settings)}`;
  return { kind: RESETS.includes(code) ? 'passing' : 'unreachable', cause, mend };
}

function errorIn(body: string | undefined): z.infer<typeof ErrorBody>['error'] | undefined {
  try {
    return ErrorBody.parse(JSON.parse(body ?? '')).error;
  } catch {
    return undefined;
  }
}

function quoted(text: string | undefined, settings: Environment): string {
  const line = redact(text ?? '', settings)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '');
  return line && ` (${line.slice(0, MAX_DETAIL_CHARACTERS).toWellFormed()})`;
}

function waitFor(retryAfter: string | undefined): number | undefined {
  if (!retryAfter) return undefined;
  const waitMs = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
