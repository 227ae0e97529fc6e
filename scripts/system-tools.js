import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** It starts a page with less work than the whole browser. */
const HEADLESS_SHELL = 'chromium-headless-shell';
const BROWSER_NAMES = [
  HEADLESS_SHELL,
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
/** The stock tools that tests check an export with, and Debian's package for each. */
const TOOL_PACKAGES = {
  'ssh-keygen': 'openssh-client',
  jq: 'jq',
  sha256sum: 'coreutils',
  unzip: 'unzip',
};

function onPath(name) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders
    .flatMap((folder) => [join(folder, name), join(folder, `${name}.exe`)])
    .find(existsSync);
}

/** Undefined leaves the choice to Playwright, which then uses its own download. */
export function findChromium() {
  return (
    process.env.WAYBILL_CHROMIUM ??
    BROWSER_NAMES.map(onPath).find(Boolean) ??
    [MAC_CHROME].find(existsSync)
  );
}

export function findFirefox() {
  return process.env.WAYBILL_FIREFOX ?? ['firefox', 'firefox-esr'].map(onPath).find(Boolean);
}

function succeeds(command) {
  return spawnSync(command, { shell: true, stdio: 'inherit' }).status === 0;
}

function aptInstall(packages) {
  if (!onPath('apt-get')) return false;
  const apt = `${process.getuid?.() === 0 ? '' : 'sudo -n '}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  return succeeds(`${apt} update && ${apt} install -y ${packages.join(' ')}`);
}

function stop(message) {
  console.error(message);
  process.exit(2);
}

export function installSystemTools() {
  const missing = Object.keys(TOOL_PACKAGES).filter((tool) => !onPath(tool));
  if (missing.length > 0 && !aptInstall(missing.map((tool) => TOOL_PACKAGES[tool]))) {
    stop(`The tests need ${missing.join(', ')} on PATH.`);
  }
  for (const browser of [HEADLESS_SHELL, 'chromium']) {
    if (findChromium() || (aptInstall([browser]) && findChromium())) return;
  }
  if (!succeeds('npx playwright install chromium')) {
    stop('The tests need Chromium. Put it on PATH, or set WAYBILL_CHROMIUM to its full path.');
  }
}
