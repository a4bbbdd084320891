// Reading, checking and editing policy files.
export { loadPolicy } from './load.ts';
export { PRESET_NAMES, presetText } from './presets.ts';
export { Revision, type Target } from './revision.ts';
