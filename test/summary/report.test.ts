import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { chromiumPath, needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { copyOf, expectedOf, flipByte, graphstep, logIn, real, scalarRecord, writeLog } from './support';

function report(...args: string[]) {
  const file = path.join(temporaryFolder(), 'out/report.html');
  const outcome = graphstep('report', ...args, '-o', file);
  return { ...outcome, file, page: fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '' };
}

test('the ranks are counted, and then named', () => {
  assert.match(report(unpackDump('reuse', '2.10')).page, /Ranks<.*>1 \(rank 0\)</);
});

const MARKUP = '</pre><script>document.title="run"</script><img src="x.png">';

test('a NaN report shows its origin in the source, and keeps all text as text', needs('chromium'), async () => {
  const sources = temporaryFolder();
  const lines = fs.readFileSync(path.join(sampleFolder('nan_log'), 'train.py'), 'utf8').split('\n');
  const origin = lines.findIndex((line) => line.includes('ops.log('));
  const blank = lines.findIndex((line, i) => i > origin - 4 && line === '');
  lines[blank] = `# ${MARKUP}`;
  fs.writeFileSync(path.join(sources, 'train.py'), lines.join('\n'));
  const summaries = copyOf('full/summary');
  writeLog([scalarRecord(1, 1, MARKUP), scalarRecord(2, NaN, MARKUP)], { folder: path.join(summaries, '<i>run') });
  const { status, file } = report(unpackDump('nan_log', '2.10'), '--source-root', sources, '--summary', summaries);
  assert.equal(status, 1);

  const browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ['--disable-gpu', '--disable-background-networking'],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
    const requests: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    await page.screenshot({ path: 'test-output/report.png', fullPage: true });
    assert.deepEqual(await page.locator('h2').allTextContents(), [
      'Environment',
      'Origin trace',
      'Findings',
      'Curves',
      'Lineage',
    ]);
    assert.equal((await page.locator('mark').textContent())!.trim(), `${origin + 1}  ${lines[origin]}`);
    assert.match((await page.locator('#curves').textContent())!, /Loss in the dump.*first nan at step 2/s);
    for (const section of ['#curves', '#origin-trace'])
      assert.ok((await page.locator(section).textContent())!.includes(MARKUP));
    assert.deepEqual([await page.locator('script, img, b, i').count(), requests.length], [0, 1]);
  } finally {
    await browser.close();
  }
});

test('a folder gives both its dump and its summary', () => {
  const root = copyOf('full');
  fs.cpSync(unpackDump('summary/full', '2.10'), path.join(root, 'dump'), { recursive: true });
  const { status, page } = report(root, '--watch', 'tensor_overflow');
  assert.equal(status, 0);
  const last = (step: number) => Number(new RegExp(`: ([\\d.]+) at step ${step}<`).exec(page)?.[1]);
  assert.deepEqual(
    [last(5), last(12)].map(Math.fround),
    [5, 11].map((i) => expectedOf('full').losses[i]),
  );
});

test('a baseline adds the comparison', () => {
  const [dump, baseline] = ['2.10', '2.0'].map((version) => unpackDump('reuse', version));
  const { stdout, page } = report(dump, '--baseline', baseline, '--source-root', sampleFolder('reuse'), '--json');
  assert.deepEqual(JSON.parse(stdout).verdicts.at(-1), {
    section: 'Comparison',
    kind: 'clean',
    text: 'The runs agree.',
  });
  assert.match(page, /cosine 1/);
});

test('the comparison quotes both versions of the line that differs', () => {
  const [dump, baseline] = ['constant', 'base'].map((name) => unpackDump(`compare/${name}`, '2.10'));
  const [own, other] = ['constant', 'base'].map((name) => sampleFolder(`compare/${name}`));
  const { status, page } = report(dump, '--baseline', baseline, '--source-root', own, '--baseline-source-root', other);
  const [edited, original] = [own, other].map((folder) =>
    fs.readFileSync(path.join(folder, 'train.py'), 'utf8').split('\n'),
  );
  const line = edited.findIndex((text, i) => i > 0 && text !== original[i]);
  const marked = [...page.matchAll(/<mark> *(.*?)<\/mark>/g)].map(([, text]) => text);
  assert.deepEqual([status, marked], [1, [edited, original].map((lines) => `${line + 1}  ${lines[line]}`)]);
});

test('summaries alone make a report, in which damage is never clean', () => {
  const root = copyOf('2.10');
  assert.equal(report(root).status, 0);
  flipByte(logIn(path.join(root, 'lr_0.1'), '_MS'), 20);
  const { status, page } = report(root);
  assert.equal(status, 2);
  assert.match(page, /could not be read.*offset 0.*loss\/auto/s);
});

test('nothing is written without data, or over a file that is no page', () => {
  assert.deepEqual([report(temporaryFolder()).status, report(temporaryFolder()).page], [2, '']);
  assert.match(graphstep('report', real('2.10'), path.join(temporaryFolder(), 'train.py')).stderr, /must end in .html/);
});
