// Error messages for folders that are sent to another machine.
import { final, type Refusal } from './refusal.ts';

export const folderRefusals = {
  tooLarge: (path: string, entries: number, mib: number): Refusal =>
    final(
      'folder-too-large',
      `${path} is over the limit for a folder, which is ${entries.toLocaleString('en')} files and subfolders and ` +
        `${mib} MiB: attach a part of it, or list what is generated in .gitignore.`,
    ),
  empty: (path: string): Refusal =>
    final(
      'folder-empty',
      `${path} has nothing to send once .git, secrets, links that lead out and what git ignores are left out: ` +
        'attach its files by name, or an archive of it.',
    ),
  slowToList: (path: string): Refusal =>
    final('folder-too-large', `${path} takes too long to list: attach a part of it.`),
  noGit: (path: string, cause: string): Refusal =>
    final('folder-not-listed', `git cannot be started to list ${path} (${cause}): install it, or attach an archive.`),
  notListed: (path: string, cause: string): Refusal =>
    final('folder-not-listed', `git cannot list ${path} (${cause}): correct that, or attach an archive.`),
  changed: (path: string): Refusal =>
    final('folder-changed', `${path} changed while its folder was being copied: send the message again.`),
  notUnpacked: (name: string, cause: string): Refusal =>
    final('bad-archive', `The engine cannot unpack the folder ${name} (${cause}): attach an archive of it instead.`),
};
