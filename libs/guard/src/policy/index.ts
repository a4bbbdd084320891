// Reading, checking and editing policy files.

export { EMPTY_POLICY, withFullBase, withRule } from './edit.ts';
export { loadPolicy, readSource } from './load.ts';
export { PRESET_NAMES, presetText } from './presets.ts';
