import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { filesOf } from '../support/synthetic-dump';
import { startServer } from './lsp-client';

test('a client without capabilities gets flat symbols, plain hovers and no edits', async (t) => {
  const [file] = filesOf(path.resolve('test/fixtures/graph-mode/ir'), /\.ir$/);
  const client = await startServer(path.dirname(file), {}, {});
  t.after(() => client.stop());
  await client.open(file, 'mindspore-ir');
  const symbols = await client.ask('documentSymbol', file);
  assert(symbols.length > 2 && symbols.every((symbol: any) => symbol.location && !symbol.children));
  const { start } = symbols.findLast((symbol: any) => symbol.name.startsWith('%')).location.range;
  assert.equal((await client.ask('hover', file, start.line + 1, 4)).contents.kind, 'plaintext');
  assert.equal(client.offered.codeActionProvider, undefined);
});
