// Parses one YAML value. The parser is large, so this file is loaded only for a file that has front matter.
import { parseDocument } from 'yaml';

/** Every scalar is text. Returns undefined if the source is not valid YAML, or has a tag such as `!test/**`. */
export function parseYamlValue(source: string): unknown {
  try {
    const document = parseDocument(`value: ${source}`, { schema: 'failsafe', logLevel: 'error' });
    return document.errors.length + document.warnings.length > 0 ? undefined : document.toJS().value;
  } catch {
    return undefined;
  }
}
