// A refusal as a line of JSON, which is how a launched engine or an ssh bridge reports that it could not start.
import { Refusal } from '@belay/wire';
import * as z from 'zod/mini';

export const encodeRefusal = ({ code, message, final }: Refusal): string => JSON.stringify({ code, message, final });

export const refusalSchema = z.pipe(
  z.object({ code: z.string(), message: z.string(), final: z.boolean() }),
  z.transform(({ code, message, final }) => new Refusal(code, message, final)),
);
