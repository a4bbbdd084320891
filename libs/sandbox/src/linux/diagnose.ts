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
const NAMESPACE_SETTINGS = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15_000 };
const APPARMOR_SETTING = 'kernel.apparmor_restrict_unprivileged_userns';
const APPARMOR_FIX = [
  'sudo apt-get install apparmor-profiles',
  'sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/',
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict',
].join(' && ');
const CONTAINER_MARKERS = ['/.dockerenv', '/run/.containerenv'];
/** By default, seccomp refuses new namespaces, AppArmor refuses mounts, and masked system paths prevent a new /proc. */
const CONTAINER_OPTIONS = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`);
const ADD_SETFCAP = '--cap-add SETFCAP';
const CAP_SETFCAP = 1n << 31n;

/** `root` is the root of the file system, which a test can replace. */
export function diagnoseMissing(packageName: string, root = ''): SandboxUnavailable {
  const installer = Object.entries(INSTALLERS).find(([path]) => existsSync(root + path))?.[1];
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const fix = installer ? `run \`${sudo}${installer} ${packageName}\`` : `install your system's ${packageName} package`;
  return new SandboxUnavailable(`${packageName} is not installed`, fix);
}

export function diagnoseFailure(stderr: string, root = ''): SandboxUnavailable {
  const said = stderr.trim().split('\n').at(-1) || 'it gave no reason';
  const read = (path: string): string => (existsSync(root + path) ? readFileSync(root + path, 'utf8') : '');
  const readSetting = (name: string): string => read(`/proc/sys/${name.replace('.', '/')}`).trim();
  const isContainer = CONTAINER_MARKERS.some((path) => existsSync(root + path));
  const isRestricted = readSetting(APPARMOR_SETTING) === '1';

  // This comes first, because none of the other fixes helps while it holds.
  const [name, value] = Object.entries(NAMESPACE_SETTINGS).find(([each]) => readSetting(each) === '0') ?? [];
  if (name) {
    const fix = `run \`sudo sysctl -w ${name}=${value}\`${isContainer ? " on the container's host" : ''}`;
    return new SandboxUnavailable('user namespaces are switched off', fix);
  }
  if (isContainer) {
    const options = [...CONTAINER_OPTIONS, ...(isRootWithoutSetfcap(read('/proc/self/status')) ? [ADD_SETFCAP] : [])];
    // Ubuntu's restriction applies to every process that AppArmor does not confine, as the container's then are.
    const onHost = isRestricted ? `run \`sudo sysctl -w ${APPARMOR_SETTING}=0\` on the host, and ` : '';
    const fix = `${onHost}start the container with \`${options.join(' ')}\``;
    return new SandboxUnavailable(`this container does not let bubblewrap run (${said})`, fix);
  }
  if (isRestricted) {
    return new SandboxUnavailable(`AppArmor does not let bubblewrap run (${said})`, `run \`${APPARMOR_FIX}\``);
  }
  return new SandboxUnavailable(
    `bubblewrap failed (${said})`,
    'check that `bwrap --unshare-all --ro-bind / / true` runs',
  );
}

/** Root needs this capability to be root in a new user namespace. Docker grants it, unless it is dropped. */
function isRootWithoutSetfcap(status: string): boolean {
  const capabilities = /^CapEff:\s+([\da-f]+)$/m.exec(status)?.[1];
  return /^Uid:\s+0\s/m.test(status) && !!capabilities && (BigInt(`0x${capabilities}`) & CAP_SETFCAP) === 0n;
}
