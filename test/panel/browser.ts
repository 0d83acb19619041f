/** Runs the panel's page in Chromium, under its real security policy, with a bridge in place of the extension. */
import path from 'node:path';
import esbuild from 'esbuild';
import { chromium } from 'playwright-core';
import { panelPage } from '../../extension/panel/page';
import { chromiumPath } from '../support/requirements';
import type { Replay } from './replay';

/** Every request to this origin is answered by the test itself, so nothing listens there. */
const ORIGIN = 'http://localhost';

/** The variables that VS Code sets on a webview, as far as the page uses them. */
const THEME = {
  'font-family': 'sans-serif',
  'font-size': '13px',
  'editor-font-family': 'monospace',
  foreground: '#cccccc',
  descriptionForeground: '#9d9d9d',
  errorForeground: '#f85149',
  focusBorder: '#0078d4',
  'editor-background': '#1f1f1f',
  'editorWarning-foreground': '#cca700',
  'panel-border': '#2b2b2b',
  'textLink-foreground': '#4daafc',
  'charts-blue': '#59a4f9',
  'debugIcon-breakpointCurrentStackframeForeground': '#ffcc00',
};

const BRIDGE = `
  window.acquireVsCodeApi = () => ({
    postMessage: (message) => void window.toExtension(message),
    getState: () => JSON.parse(sessionStorage.state ?? 'null'),
    setState: (state) => (sessionStorage.state = JSON.stringify(state)),
  });
  new MutationObserver((changes, observer) => {
    if (!document.documentElement) return;
    observer.disconnect();
    for (const [name, value] of ${JSON.stringify(Object.entries(THEME))}) {
      document.documentElement.style.setProperty('--vscode-' + name, value);
    }
  }).observe(document, { childList: true });`;

export async function startBrowser() {
  const { outputFiles } = await esbuild.build({
    entryPoints: { webview: 'webview/main.ts', 'layout.worker': 'webview/layout/layout.worker.ts' },
    bundle: true,
    write: false,
    outdir: 'dist',
  });
  const files = new Map(outputFiles.map((file) => [`/${path.basename(file.path)}`, file.text]));
  files.set(
    '/index.html',
    panelPage(ORIGIN, (bundle) => `${ORIGIN}/${bundle}`),
  );
  const browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ['--disable-gpu', '--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });

  /** `replaced` gives other contents for some of the bundles. Without a replay, the panel starts empty. */
  async function openPanel(replay?: Pick<Replay, 'position' | 'request'>, replaced: Record<string, string> = {}) {
    const page = await browser.newPage({ viewport: { width: 480, height: 820 } });
    const errors: string[] = [];
    const requests: any[] = [];
    const revealed: any[] = [];
    let ended = false;
    const send = (message: unknown) =>
      page
        .evaluate((sent) => window.postMessage(sent), message)
        .catch((error) => page.isClosed() || errors.push(error));
    const sendState = () => {
      const stopped = replay && { kind: 'stopped', session: 'one', position: replay.position() };
      return send({ type: 'state', state: ended ? { kind: 'ended' } : (stopped ?? { kind: 'none' }) });
    };

    page.on('pageerror', (error) => errors.push(String(error)));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.route(`${ORIGIN}/**`, (route) => {
      const name = new URL(route.request().url()).pathname;
      const contentType = `text/${{ '.js': 'javascript', '.css': 'css' }[path.extname(name)] ?? 'html'}; charset=utf-8`;
      return route.fulfill({ contentType, body: replaced[name] ?? files.get(name) ?? '' });
    });
    await page.exposeFunction('toExtension', async ({ type, id, request, location }) => {
      if (type === 'ready') return void sendState();
      if (type === 'reveal') return void revealed.push(location);
      requests.push(request);
      try {
        if (ended) throw new Error('The replay has ended.');
        await send({ type: 'reply', id, body: await replay!.request(request) });
      } catch (error) {
        await send({ type: 'failure', id, message: (error as Error).message });
      }
    });
    await page.addInitScript(BRIDGE);
    await page.goto(`${ORIGIN}/index.html`);
    const end = () => {
      ended = true;
      return sendState();
    };
    return { page, errors, requests, revealed, sendState, end };
  }

  return { openPanel, stop: () => browser.close() };
}
