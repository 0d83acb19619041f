/** Runs a page in Chromium, under its real security policy, with a bridge in place of the extension. */
import path from 'node:path';
import esbuild from 'esbuild';
import { chromium } from 'playwright-core';
import { pageHtml } from '../../extension/panel/page';
import { chromiumPath } from '../support/requirements';
import { themeVariables, type Theme } from './themes';

/** Every request to this origin is answered by the test itself, so nothing listens there. */
const ORIGIN = 'http://localhost';

const bridge = (theme: Theme) => `
  window.acquireVsCodeApi = () => {
    for (const [name, value] of ${JSON.stringify(themeVariables(theme))}) {
      document.documentElement.style.setProperty(name, value);
    }
    document.body.className = document.body.dataset.vscodeThemeKind = '${theme}';
    return {
      postMessage: (message) => void window.toExtension(JSON.stringify(message)),
      getState: () => JSON.parse(sessionStorage.state ?? 'null'),
      setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    };
  };`;

/** Stands in for the extension's `PageSource`. */
export interface FakeSource {
  state(): unknown;
  answer(request: any): unknown;
}

export interface PageOptions {
  theme?: Theme;
  width?: number;
  height?: number;
  scale?: number;
  /** Other contents for some of the bundles, by paths such as `/layout.worker.js`. */
  replaced?: Record<string, string>;
}

export type Browser = Awaited<ReturnType<typeof startBrowser>>;
export type OpenPage = Awaited<ReturnType<Browser['open']>>;

/** `entryPoints` gives each bundle's source file. The first is the page. */
export async function startBrowser(entryPoints: Record<string, string>) {
  const { outputFiles } = await esbuild.build({ entryPoints, bundle: true, write: false, outdir: 'dist' });
  const files = new Map(outputFiles.map((file) => [`/${path.basename(file.path)}`, file.text]));
  files.set(
    '/index.html',
    pageHtml(Object.keys(entryPoints)[0], ORIGIN, (file) => `${ORIGIN}/${file}`),
  );
  const browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ['--disable-gpu', '--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });

  async function open(source: FakeSource, options: PageOptions = {}) {
    const { theme = 'vscode-dark', width = 480, height = 820, scale = 1, replaced = {} } = options;
    const page = await browser.newPage({ viewport: { width, height }, deviceScaleFactor: scale });
    const errors: string[] = [];
    const requests: any[] = [];
    // Messages go through JSON, as they do between the adapter and the editor. The page has heard one when this resolves.
    const send = (message: unknown) =>
      page
        .evaluate(
          (text) => void window.dispatchEvent(new MessageEvent('message', { data: JSON.parse(text) })),
          JSON.stringify(message),
        )
        .catch((error) => page.isClosed() || /context was destroyed/.test(error) || errors.push(error));
    const sendState = () => send({ type: 'state', state: source.state() });

    page.on('pageerror', (error) => errors.push(String(error)));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.route(`${ORIGIN}/**`, (route) => {
      const name = new URL(route.request().url()).pathname;
      const contentType = `text/${{ '.js': 'javascript', '.css': 'css' }[path.extname(name)] ?? 'html'}; charset=utf-8`;
      return route.fulfill({ contentType, body: replaced[name] ?? files.get(name) ?? '' });
    });
    await page.exposeFunction('toExtension', async (text: string) => {
      const { type, id, request } = JSON.parse(text);
      if (type === 'ready') return void sendState();
      requests.push(request);
      try {
        await send({ type: 'reply', id, body: await source.answer(request) });
      } catch (error) {
        await send({ type: 'failure', id, message: (error as Error).message });
      }
    });
    await page.addInitScript(bridge(theme));
    await page.goto(`${ORIGIN}/index.html`);
    return { page, errors, requests, sendState };
  }

  return { open, chromium: browser, stop: () => browser.close() };
}
