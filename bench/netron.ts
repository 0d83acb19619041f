/** Time to the first picture of one real `.mindir` file, here and in Netron, from an empty tab of the same Chromium. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { GraphFile } from '../extension/panel/graph-file';
import type { Browser } from '../test/panel/browser';
import { temporaryFolder } from '../test/support/temporary-folder';
import { FILE_STATE, painted, startGraphBrowser, WINDOW } from './graphs/picture';
import { median, type Benchmark } from './measure';

/** The benchmark answers every request to this origin itself, so nothing listens there. */
const ORIGIN = 'http://localhost';

const SMALL_FILE = 'test/panel/graph-files/2.10/net.mindir';

/** After this many milliseconds Netron is stopped, and its time is a lower bound. Left longer, its tab can crash. */
const PATIENCE = 40_000;

/** As the editor does it: a new thread reads the file while a new page loads. */
async function inGraphstep(browser: Browser, file: string): Promise<number> {
  const start = performance.now();
  const reader = new GraphFile(path.resolve('dist/graph-file.worker.js'), file);
  const { page } = await browser.open({ state: () => FILE_STATE, answer: (request) => reader.ask(request) }, WINDOW);
  await painted(page, '.item');
  const time = performance.now() - start;
  reader.dispose();
  await page.close();
  return time;
}

/** Serves Netron's files as its own server does. The cookie and the policy keep it from calling any other host. */
async function inNetron(browser: Browser, file: string, folder: string) {
  const start = performance.now();
  const context = await browser.chromium.newContext({ viewport: WINDOW });
  await context.addCookies([{ name: 'consent', value: '1', url: ORIGIN }]);
  await context.route('**', (route) => {
    const { origin, pathname } = new URL(route.request().url());
    const served = pathname.startsWith('/data/') ? file : path.join(folder, path.basename(pathname));
    if (origin !== ORIGIN || !fs.existsSync(served)) return route.abort();
    if (pathname !== '/index.html') return route.fulfill({ path: served });
    const meta = `<meta name="type" content="Python"><meta name="file" content="/data/${path.basename(file)}">`;
    return route.fulfill({
      body: fs.readFileSync(served, 'utf8').replace('<meta name="version"', `${meta}$&`),
      headers: { 'content-type': 'text/html', 'content-security-policy': "connect-src 'self'; img-src 'self' data:" },
    });
  });
  const page = await context.newPage();
  await page.goto(`${ORIGIN}/index.html`);
  // Netron disables the means to wait for a frame, so its clock stops before it has painted.
  const drawn = page.locator('body.default .graph-node').first();
  const isDone = await drawn.waitFor({ state: 'attached', timeout: PATIENCE }).then(
    () => true,
    async (error) => {
      // Any other message means that Netron has failed, which is no measure of its speed.
      if (!(await page.locator('#message-text').innerText()).includes('large graph layout')) throw error;
      return false;
    },
  );
  const time = performance.now() - start;
  await context.close();
  return { time, isDone };
}

export const benchmark: Benchmark = {
  description: 'the first picture of a 5,000-node export, beside Netron from PyPI',
  async run() {
    const scratch = temporaryFolder();
    const file = path.join(scratch, 'residual.mindir');
    fs.writeFileSync(file, zlib.gunzipSync(fs.readFileSync('bench/graphs/residual.mindir.gz')));
    // Netron refuses to start once it is half a year old, so its version is not pinned.
    execFileSync('python3', ['-m', 'pip', 'install', '--quiet', '--target', scratch, 'netron']);
    const version = fs.readdirSync(scratch).flatMap((name) => /^netron-(.+)\.dist-info$/.exec(name)?.[1] ?? []);
    const browser = await startGraphBrowser();
    try {
      const times: number[] = [];
      for (let round = 0; round < 5; round++) times.push(await inGraphstep(browser, file));
      const ours = median(times);
      const netron = path.join(scratch, 'netron');
      // A small file warms Netron up, and proves that its picture is noticed.
      if (!(await inNetron(browser, SMALL_FILE, netron)).isDone) throw new Error('Netron did not draw a small file.');
      const { time: theirs, isDone } = await inNetron(browser, file, netron);
      const detail = `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms${isDone ? '' : ', when Netron was still laying out'}`;
      return [{ name: `times faster than Netron ${version}`, value: theirs / ours, unit: 'x', atLeast: 10, detail }];
    } finally {
      await browser.stop();
    }
  },
};
