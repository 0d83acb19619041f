/** Which lines of an edited text are those that ran. A row of the results is a line's number in the run, or 0. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LineMap, logicalLines } from '../../analyzer/source/edits/line-map';
import { PythonFile } from '../../analyzer/source/files/python-file';
import { loadPythonParser } from '../../analyzer/python/parse';

/** A function with a statement for each word. */
const body = (words: string, name = 'f') => [
  `def ${name}(h):`,
  ...words.split(' ').map((word) => `    h = ${word}(h)`),
];

async function byText(before: string[], after: string[]): Promise<number[]> {
  const parse = await loadPythonParser();
  const map = new LineMap(logicalLines(before, parse), logicalLines(after, parse));
  return after.map((_, i) => map.before(i + 1) ?? 0);
}

/** The dump quotes every line of `recorded` that is not empty. */
async function compared(recorded: string[], local: string[], ends?: Map<number, number>): Promise<PythonFile> {
  const file = new PythonFile('train.py', local, await loadPythonParser());
  file.compare(new Map(recorded.flatMap((text, i) => (text ? [[i + 1, text]] : []))), ends);
  return file;
}

async function byQuotes(recorded: string[], local: string[], ends?: Map<number, number>): Promise<number[]> {
  const file = await compared(recorded, local, ends);
  return local.map((_, i) => {
    const statement = file.statementAt(file.lineOf(i + 1));
    return statement && !file.doubt(statement.span) ? file.lineOf(i + 1) : 0;
  });
}

const changedLines = async (local: string[], recorded: string[]) => [
  ...(await compared(recorded, local)).changedLines.keys(),
];

test('a line that was recorded at the margin has changed once it is indented', async () => {
  const recorded = ['def f(x):', '    return x', 'y = f(1)'];
  assert.deepEqual(await changedLines(['def f(x):', '    return x', '    y = f(1)'], recorded), [3]);
});

test('where the dump strips every line, only the text is compared', async () => {
  const recorded = ['def f(x):', 'h = x * 2', 'return h'];
  assert.deepEqual(await changedLines(['def f(x):', '    h = x * 2  ', '    return h'], recorded), []);
  assert.deepEqual(await changedLines(['def f(x):', '    h = x * 3', '    return h'], recorded), [2]);
});

const EDITS: [what: string, before: string, after: string, byText: number[], byQuotes: number[]][] = [
  ['a changed line', 'a b c', 'a x c', [1, 2, 0, 4], [1, 2, 0, 4]],
  ['a new line', 'a b', 'a x b', [1, 2, 0, 3], [1, 2, 0, 3]],
  ['a change between equal lines', 'a act b act c', 'a act x act c', [1, 2, 3, 0, 5, 6], [1, 2, 3, 0, 5, 6]],
  ['one of two equal neighbours deleted', 'a act act b', 'a act b', [1, 2, 0, 5], [1, 2, 0, 0]],
  ['the last of three equal lines deleted', 'act act act', 'act act', [1, 0, 0], [1, 0, 0]],
  ['a line doubled', 'a act b', 'a act act b', [1, 2, 0, 0, 4], [1, 2, 0, 0, 4]],
  ['the first of two equal lines deleted', 'a act b act c', 'a b act c', [1, 2, 4, 5, 6], [1, 2, 0, 0, 0]],
  ['equal lines swapped', 'p q p q', 'p p q q', [1, 0, 0, 0, 0], [1, 0, 0, 0, 0]],
];
for (const [what, before, after, expected, expectedByQuotes] of EDITS) {
  test(`${what}: no line takes another's place`, async () => {
    assert.deepEqual(await byText(body(before), body(after)), expected);
    assert.deepEqual(await byQuotes(body(before), body(after)), expectedByQuotes);
  });
}

test('equal lines that moved with their blocks are not paired by position', async () => {
  const [before, after] = [body('a act b act c act'), body('c act b act a act')];
  assert.deepEqual(
    (await byText(before, after)).filter((_, i) => after[i].includes('act')),
    [0, 0, 0],
  );
});

test('a function is followed to its new place, and a copy of it did not run', async () => {
  const [f, g] = [body('a b', 'f'), body('a b', 'g')];
  assert.deepEqual(await byText([...f, ...g], [...g, ...body('a b', 'copy'), ...f]), [4, 5, 6, 0, 0, 0, 1, 2, 3]);
});

test('comments change no statement, and any other edit changes all of its lines', async () => {
  const before = ['def f(h):', '    h = g(h,', '          "#a")', '    return h'];
  const commented = [before[0], `${before[1]}  # why`, '          # and how', before[2], before[3]];
  assert.deepEqual(await byText(before, commented), [1, 2, 0, 3, 4]);
  assert.deepEqual(await byText(before, before.with(2, '          "#b")')), [1, 0, 0, 4]);
});

test('a statement that is put into a docstring is gone', async () => {
  const [head, first, second] = body('a b');
  assert.deepEqual(await byText([head, first, second], [head, '    """', first, '    """', second]), [1, 0, 0, 0, 3]);
});

test('quoted lines are found below new code, and an unquoted line keeps its number with them', async () => {
  const local = [...body('x y z', 'added'), ...body('a b c')];
  assert.deepEqual((await byQuotes(body('a b c').with(2, ''), local)).slice(4), [1, 2, 3, 4]);
});

test('an unquoted twin elsewhere does not stand in for a quoted line that has changed', async () => {
  const local = [...body('a x'), ...body('b', 'unused')];
  assert.deepEqual(await changedLines(local, body('a b')), [3]);
});

test('a function that has grown below its last quoted line is doubted there', async () => {
  assert.deepEqual(await byQuotes([...body('a'), ''], body('a x b'), new Map([[1, 3]])), [1, 2, 0, 0]);
});
