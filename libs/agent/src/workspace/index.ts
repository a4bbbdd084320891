// What kind each path of a workspace is (W1), and which of its files and values are secret (W3).
export { EnvSecrets } from './env-secrets.ts';
export { isRebuildable, type Kind, kindOf, MAX_FILE_MIB, smallFolder, type Unrecorded } from './kinds.ts';
export { gitEnvironment, INERT_GIT, ignoredRoot, isInGitFolder, topOf } from './repository.ts';
export { hasSecretLine, hasSecretName, isSecretFile, SECRET_LINE } from './secret-files.ts';
export { type Entry, walk } from './walk.ts';
