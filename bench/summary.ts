/** A synthetic curve of a million points, beside one of a thousand. Each time runs until the page has drawn. */
import { startBrowser } from '../test/panel/browser';
import { scalarRecord, serving, writeLog, writeMillion } from '../test/summary/support';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, ratio, timed } from './measure';

const ROUNDS = 15;

export const benchmark: Benchmark = {
  description: 'smoothing and redrawing a million scalar points',
  async run() {
    const [long, short] = [temporaryFolder(), temporaryFolder()];
    writeMillion(long);
    writeLog(
      Array.from({ length: 1000 }, (_, step) => scalarRecord(step, Math.sin(step * step))),
      { folder: short },
    );
    const browser = await startBrowser({ runs: 'webview/runs/main.ts' });
    async function smoothing(root: string) {
      const ask = serving();
      console.log(`Read in ${(await timed(() => ask('update', { folders: [root] }))).toFixed(0)} ms`);
      const state = () => ({ roots: [root], focus: { id: 'first', folders: [] } });
      const { page } = await browser.open(
        { state, answer: (request) => ask(request.kind, request.arguments) },
        { width: 1300 },
      );
      await page.locator('.legend strong').waitFor();
      let weight = 50;
      return () =>
        page.evaluate(async (value) => {
          const slider = document.querySelector<HTMLInputElement>('[type=range]')!;
          const start = performance.now();
          slider.valueAsNumber = value;
          slider.dispatchEvent(new Event('input'));
          await new Promise((drawn) =>
            new MutationObserver(drawn).observe(document.querySelector('.legend')!, { childList: true }),
          );
          await new Promise(requestAnimationFrame);
          return performance.now() - start;
        }, weight++ / 100);
    }
    try {
      return [
        await ratio(
          'a move of the slider, against 1,000 points',
          5,
          ROUNDS,
          await smoothing(long),
          await smoothing(short),
        ),
      ];
    } finally {
      await browser.stop();
    }
  },
};
