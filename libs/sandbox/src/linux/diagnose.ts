// Turns a failure of bubblewrap into its cause and the exact fix (X4).
import { existsSync, readFileSync } from 'node:fs';
import { SandboxUnavailable } from '../backend.ts';

const INSTALLERS: Readonly<Record<string, string>> = {
  '/usr/bin/apt-get': 'apt-get install',
  '/usr/bin/dnf': 'dnf install',
  '/usr/bin/pacman': 'pacman -S',
  '/usr/bin/zypper': 'zypper install',
  '/sbin/apk': 'apk add',
};
const APPARMOR_FIX = [
  'sudo apt-get install apparmor-profiles',
  'sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/',
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict',
].join(' && ');
const CONTAINER_OPTIONS = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`);

/** `root` is the root of the file system, which a test can replace. */
export function diagnoseMissing(packageName: string, root = ''): SandboxUnavailable {
  const installer = Object.entries(INSTALLERS).find(([path]) => existsSync(root + path))?.[1];
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const fix = installer ? `run \`${sudo}${installer} ${packageName}\`` : `install your system's ${packageName} package`;
  return new SandboxUnavailable(`${packageName} is not installed`, fix);
}

export function diagnoseFailure(stderr: string, root = ''): SandboxUnavailable {
  const said = stderr.trim().split('\n').at(-1) || 'it gave no reason';
  const has = (path: string): boolean => existsSync(root + path);
  const isSet = (name: string, value: string): boolean => {
    const path = `/proc/sys/${name.replace('.', '/')}`;
    return has(path) && readFileSync(root + path, 'utf8').trim() === value;
  };
  if (has('/.dockerenv') || has('/run/.containerenv')) {
    const fix = `start the container with \`${CONTAINER_OPTIONS.join(' ')}\``;
    return new SandboxUnavailable(`this container does not let bubblewrap run (${said})`, fix);
  }
  if (isSet('kernel.apparmor_restrict_unprivileged_userns', '1')) {
    return new SandboxUnavailable(`AppArmor does not let bubblewrap run (${said})`, `run \`${APPARMOR_FIX}\``);
  }
  const settings = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15_000 };
  const [name, value] = Object.entries(settings).find(([each]) => isSet(each, '0')) ?? [];
  if (name)
    return new SandboxUnavailable('user namespaces are switched off', `run \`sudo sysctl -w ${name}=${value}\``);
  return new SandboxUnavailable(
    `bubblewrap failed (${said})`,
    'check that `bwrap --unshare-all --ro-bind / / true` runs',
  );
}
