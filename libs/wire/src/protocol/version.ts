// Protocol and build versions, which a surface and an engine compare in the `hello` (E5).
import * as z from 'zod/mini';

/** Raise this only for a change that an older peer cannot ignore. New fields, messages and entries do not need it. */
export const PROTOCOL = 1;
/** The oldest protocol version that this build supports. */
export const OLDEST_PROTOCOL = 1;

export const buildSchema = z.object({ version: z.string(), time: z.number() });
export type Build = z.infer<typeof buildSchema>;

/** Compares by version, and then by build time. */
export function isNewer(a: Build, b: Build): boolean {
  const [these = [], those = []] = [a, b].map(({ version, time }) => [...version.split('.', 3).map(parseFloat), time]);
  const differs = these.findIndex((number, index) => number !== those[index]);
  return (these[differs] ?? 0) > (those[differs] ?? 0);
}
