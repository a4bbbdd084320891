// The environment that keeps real OpenCode from contacting anything but its model.
const SWITCHES = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'AUTOCOMPACT'];

export const OFFLINE: Readonly<Record<string, string>> = {
  ...Object.fromEntries(SWITCHES.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  npm_config_offline: 'true',
};
