// Reading, checking and editing policy files.
export { loadPolicy } from './load.ts';
export { PRESET_NAMES, presetText } from './presets.ts';
export { type PolicyLocation, Revision } from './revision.ts';
