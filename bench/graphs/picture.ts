/** The graph page in Chromium, for timing. */
import type { Page } from 'playwright-core';
import { startBrowser } from '../../test/panel/browser';

export const WINDOW = { width: 1280, height: 800 };
export const FILE_STATE = { subject: { kind: 'file', session: 'bench' } };

export const startGraphBrowser = () =>
  startBrowser({ webview: 'webview/main.ts', 'layout.worker': 'webview/layout/layout.worker.ts' });

/** Waits until an element is in the page, and a frame has been painted with it. */
export async function painted(page: Page, selector: string): Promise<void> {
  await page.waitForFunction((wanted) => document.querySelector(wanted), selector, { timeout: 300_000 });
  await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
}
