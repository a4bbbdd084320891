// Pairing codes: eight digits, shown as 42-715-302.

const CODE_COUNT = 100_000_000;
/** Random numbers at or above this limit are discarded, because they would bias the result towards low codes. */
const UNBIASED_LIMIT = Math.floor(2 ** 32 / CODE_COUNT) * CODE_COUNT;

export function randomCode(): string {
  for (;;) {
    const [number = UNBIASED_LIMIT] = crypto.getRandomValues(new Uint32Array(1));
    if (number < UNBIASED_LIMIT) return String(number % CODE_COUNT).padStart(8, '0');
  }
}

export const formatCode = (digits: string): string => `${digits.slice(0, 2)}-${digits.slice(2, 5)}-${digits.slice(5)}`;

/** Extracts the digits from a code that the user typed, pasted or piped. Undefined if it is not a valid code. */
export function parseCode(text: string): string | undefined {
  const digits = text.normalize('NFKC').replace(/[\s.\p{Dash}\p{Cf}]/gu, '');
  return /^[0-9]{8}$/.test(digits) ? digits : undefined;
}
