// Which values in the text of a `.env` are secret. They are wanted as they are typed there, which no parser gives.
import { isPlaceholder, secretAfter } from './redact.ts';

/** What leads up to the value, the name, and the value: in one of three kinds of quotes, or bare. */
const ASSIGNMENT = /^[ \t]*(?:export +)?(([\w.-]+)[ \t]*=[ \t]*)(?:"((?:\\.|[^"])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;
const SECRET_NAME =
  /(SECRET|PASS(WORD|WD|PHRASE)?|PWD?|TOKEN|KEY|CREDENTIAL|AUTH|SALT)S?(_(BASE|VALUE|HASH|PROD|DEV|TEST|LIVE|OLD|NEW))?_?\d*$/i;
/** These say something about a secret, or look as random as one, and hold none. */
const NO_SECRET = /PUBLIC|(^|_)(PATH|FILE|DIR|ID|SHA|COMMIT|VERSION)$/i;
const PASSWORD_IN_URL = /(:\/\/[^/\s:@]*:)([^\s/]+)@/g;
/** Twenty letters and digits in a row, with some of each. */
const RANDOM = /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i;
/** It could well be a word of the source or part of a file's name, as `django` and `created_at` are. */
const ORDINARY = /^.{0,5}$|^[a-z_/. -]{0,11}$|^\d{0,7}$/i;

/** An ordinary word is secret only where it follows its name. One that `example` has too is none. */
export function secretValues(text: string, example: string): string[] {
  const examples = new Set(assignmentsIn(example).map(({ value }) => value));
  const assignments = assignmentsIn(text);
  const names = assignments.filter(({ name }) => /(USER|NAME|DB|DATABASE|HOST)$/i.test(name));
  const ordinary = new Set(names.map(({ value }) => value));
  const secret = (lead: string, value: string): string[] => {
    if (examples.has(value) || isPlaceholder(value) || /^(-----|\$\{\w+\}$)/.test(value)) return [];
    return [ORDINARY.test(value) || ordinary.has(value) ? secretAfter(lead, value) : value];
  };
  return assignments.flatMap(({ lead, name, value }) => {
    const passwords = [...value.matchAll(PASSWORD_IN_URL)].flatMap(([, start = '', word = '']) => secret(start, word));
    if (NO_SECRET.test(name) || !(SECRET_NAME.test(name) || (passwords.length === 0 && RANDOM.test(value))))
      return passwords;
    // Line by line, so that a key is found however its lines are ended or numbered.
    return [...passwords, ...value.split(/\n|\\n/).flatMap((line) => secret(lead, line))];
  });
}

function assignmentsIn(text: string): { lead: string; name: string; value: string }[] {
  return [...text.replace(/\r\n?/g, '\n').matchAll(ASSIGNMENT)].map(([whole, start = '', name = '', ...values]) => {
    const quoted = values.slice(0, 3).find((value) => value !== undefined);
    const value = quoted ?? (values[3] ?? '').replace(/(^|\s)#.*/, '').trim();
    return { lead: quoted === undefined ? start : start + whole.slice(-1), name, value };
  });
}
