/** The graph page on SYNTHETIC graphs: time to the first picture as they grow, and frame times with 10,000 nodes in view. */
import { serveGraphs } from '../analyzer/outline/unrecorded';
import type { Graph } from '../analyzer/run/graph';
import type { Browser } from '../test/panel/browser';
import { chainGraph, flatGraph, gridGraph, nestedGraph } from '../test/panel/synthetic';
import { FILE_STATE, painted, startGraphBrowser, WINDOW } from './graphs/picture';
import { median, ratio, timed, type Benchmark, type Outcome } from './measure';

const FRAMES = 240;

/** From telling a loaded page about a graph that is in memory, to the first frame with its picture. */
async function firstPicture(browser: Browser, graph: Graph): Promise<number> {
  let state: unknown = { subject: { kind: 'none' } };
  const { page, sendState } = await browser.open(
    { state: () => state, answer: serveGraphs([graph], { file: '' }) },
    WINDOW,
  );
  await painted(page, '.notice:not(:empty)');
  state = FILE_STATE;
  const time = await timed(() => Promise.all([sendState(), painted(page, '.item')]));
  await page.close();
  return time;
}

/** Turns the wheel once in each frame, round a circle, and gives the milliseconds between frames. */
const PAN = `new Promise((done) => {
  const [canvas, times] = [document.querySelector('.canvas'), []];
  requestAnimationFrame(function frame() {
    if (times.push(performance.now()) > ${FRAMES}) return done(times.slice(1).map((time, i) => time - times[i]));
    const angle = times.length / 6;
    canvas.dispatchEvent(new WheelEvent('wheel', { deltaX: 8 * Math.cos(angle), deltaY: 8 * Math.sin(angle) }));
    requestAnimationFrame(frame);
  });
})`;

async function frameTimes(browser: Browser, side: number): Promise<number[]> {
  const { page } = await browser.open(
    { state: () => FILE_STATE, answer: serveGraphs([gridGraph(side)], { file: '' }) },
    WINDOW,
  );
  const click = (selector: string) => page.locator(selector).first().click();
  const choose = async (label: string) => {
    await click('[title="More actions"]');
    await click(`.menu >> text=${label}`);
    await painted(page, 'body:not([aria-busy]) .item');
  };
  await painted(page, '.item');
  await choose('Fold Repeated Blocks');
  await choose('Open All Groups');
  await click('[title="Fit the graph"]');
  // Room around the picture keeps every node in view throughout.
  await click('[title="Zoom out"]');
  await painted(page, side > 20 ? '.sketch:not([hidden])' : '.operator');
  const times = await page.evaluate<number[]>(PAN);
  await page.close();
  return times.sort((a, b) => a - b);
}

async function panning(browser: Browser): Promise<Outcome> {
  const [many, few] = [await frameTimes(browser, 100), await frameTimes(browser, 10)];
  const describe = (times: number[]) =>
    `median ${median(times).toFixed(1)} ms, 95th percentile ${times[Math.floor(0.95 * FRAMES)]!.toFixed(1)} ms, longest ${times.at(-1)!.toFixed(1)} ms`;
  const name = 'frame time while panning 10,000 visible nodes, against 100';
  return {
    name,
    value: median(many) / median(few),
    unit: 'x',
    atMost: 2,
    detail: `${describe(many)}; against ${describe(few)}`,
  };
}

export const benchmark: Benchmark = {
  description: 'the graph page on synthetic graphs',
  async run() {
    const browser = await startGraphBrowser();
    try {
      const outcomes: Outcome[] = [];
      const shapes = [
        ['nested', nestedGraph, 100_000],
        ['flat', flatGraph, 100_000],
        ['chained', chainGraph, 50_000],
      ] as const;
      for (const [shape, make, size] of shapes) {
        const [large, small] = [make(size), make(1000)];
        const name = `first picture of ${size.toLocaleString('en')} ${shape} nodes, against 1,000`;
        outcomes.push(
          await ratio(
            name,
            3,
            5,
            () => firstPicture(browser, large),
            () => firstPicture(browser, small),
          ),
        );
      }
      return [...outcomes, await panning(browser)];
    } finally {
      await browser.stop();
    }
  },
};
