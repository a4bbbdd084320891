// Reading, checking and editing policy files.
export { loadPolicy, readSource } from './load.ts';
export { PRESET_NAMES, presetText } from './presets.ts';
