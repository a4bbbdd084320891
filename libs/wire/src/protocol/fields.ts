// Schemas for fields that several messages share.
import * as z from 'zod/mini';

export const idSchema: z.ZodMiniString<string> = z.string().check(z.regex(/^[0-9a-z]{1,32}$/));
export const hashSchema: z.ZodMiniString<string> = z.string().check(z.regex(/^[0-9a-f]{64}$/));
export const count: z.ZodMiniInt = z.int().check(z.gte(0));
export const bytes: z.ZodMiniType<Uint8Array> = z.instanceof(Uint8Array);
export const nothing: z.ZodMiniType<object> = z.object({});
