/** The graph page in Chromium, with a stand-in for the extension, and the actions that its tests share. */
import assert from 'node:assert/strict';
import { after, afterEach, before } from 'node:test';
import type { Locator } from 'playwright-core';
import { serveGraphs } from '../../analyzer/outline/unrecorded';
import { until } from '../tools/vscode-drive.mjs';
import { startBrowser, type Browser, type OpenPage, type PageOptions } from './browser';
import { atLine, openReplay, type Replay } from './replay';

export const GRAPH_BUNDLES = { webview: 'webview/main.ts', 'layout.worker': 'webview/layout/layout.worker.ts' };

/** The editor answers these itself. */
const FOR_THE_EDITOR = ['reveal', 'copy', 'saveSvg', 'tensor', 'debug'];

/** A replay, or without `position` a file. */
type Source = Pick<Replay, 'request'> & Partial<Replay>;

export function graphsSource(graphs, file = 'synthetic.pb'): Source {
  const serve = serveGraphs(graphs, { file });
  return { request: async (request: any) => serve(request) };
}

/** Call it inside `describe`. Each test opens one page, which must log no error. */
export function graphPage() {
  let browser: Browser;
  let opened: OpenPage;
  let source: Source | undefined;
  let reuse: Replay;
  let state: any;

  before(async () => void (browser = await startBrowser(GRAPH_BUNDLES)));
  after(() => browser.stop());
  afterEach(async () => {
    await opened.page.close();
    assert.deepEqual(opened.errors, [], 'the page logged errors or broke its security policy');
  });

  const find = (selector: string) => opened.page.locator(selector);
  const button = (label: string) => find(`[title="${label}"]`).first();
  // A redraw may replace the element between finding and measuring it, and then it has no box.
  const boxOf = (item: Locator) => until('a box', () => item.first().locator('.body, .tint').first().boundingBox());
  const pick = (label: string) => find('.menu button').filter({ hasText: label }).first().click();
  const stopped = (stop: number) => ({ kind: 'stopped', session: 'one', stop, position: source!.position!() });
  const tell = (changed: object) => ((state = { ...state, ...changed }), opened.sendState());

  async function open(shown: Source | undefined, options?: PageOptions) {
    source = shown;
    state = { subject: !shown ? { kind: 'none' } : shown.position ? stopped(0) : { kind: 'file', session: 'one' } };
    const answer = (request) => {
      if (state.subject.kind === 'ended') throw new Error('The replay has ended.');
      return FOR_THE_EDITOR.includes(request.kind) ? undefined : shown!.request(request);
    };
    opened = await browser.open({ state: () => state, answer }, options);
  }

  async function show(shown: Source | undefined, options?: PageOptions) {
    await open(shown, options);
    await find(shown ? '.item, .notice.error' : '.notice:not(:empty)')
      .first()
      .waitFor();
  }

  return {
    get page() {
      return opened.page;
    },
    get replay() {
      return source as Replay;
    },
    open,
    show,
    tell,
    find,
    button,
    boxOf,
    pick,
    node: (type: string) => find(`[data-node-type="${type}"]`),
    group: (title: string) => find(`[data-group="${title}"]`),
    shows: (selector: string, text: string | RegExp) => find(selector).filter({ hasText: text }).first().waitFor(),
    /** The arguments of the page's requests of one kind. */
    sent: (kind: string) =>
      opened.requests.filter((request) => request.kind === kind).map((request) => request.arguments),
    end: () => tell({ subject: { kind: 'ended' } }),

    /** Opens a button's menu and picks from it. */
    async choose(menu: string, label: string) {
      await button(menu).click();
      await pick(label);
    },

    async isInView(item: Locator) {
      const [box, canvas] = [await boxOf(item), (await find('.canvas').boundingBox())!];
      return box.y >= canvas.y && box.y + box.height <= canvas.y + canvas.height;
    },

    /** Stops at the convolution of `reuse`. `edit` may change or fail the adapter's reply to each request. */
    async showReuse(edit: (reply: any, request: any) => unknown = (reply) => reply, options?: PageOptions) {
      reuse ??= await openReplay('reuse', '2.10-debug');
      reuse.moveTo(0, atLine(31));
      await show({ ...reuse, request: async (request) => edit(await reuse.request(request), request) }, options);
    },

    stepTo(step: number, wanted: Parameters<Replay['moveTo']>[1]) {
      source!.moveTo!(step, wanted);
      return tell({ subject: stopped(state.subject.stop + 1), cursor: undefined });
    },
  };
}
