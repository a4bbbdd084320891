// Parses one YAML value. Load the parser through this file: in the bundle, `import('yaml')` has only a default export.
import { parse } from 'yaml';

/** Every scalar is text. Returns undefined if the source is not valid YAML. */
export function parseYamlValue(source: string): unknown {
  try {
    return parse(`value: ${source}`, { schema: 'failsafe', logLevel: 'error' }).value;
  } catch {
    return undefined;
  }
}
