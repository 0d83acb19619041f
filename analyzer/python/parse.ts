import { Language, Parser } from 'web-tree-sitter';
import { once } from '../common/collections';
import type { Syntax } from './ast';
import { ExpressionReader } from './expressions';
import { SourceFile } from './source-file';
import { StatementReader } from './statements';

export type ParsePython = (text: string) => Syntax;

/** The Python grammar, loaded on the first call. */
export const loadTreeSitter = once(async (): Promise<Parser> => {
  await Parser.init({ locateFile: () => require.resolve('web-tree-sitter/web-tree-sitter.wasm') });
  return new Parser().setLanguage(await Language.load(require.resolve('tree-sitter-python/tree-sitter-python.wasm')));
});

export async function loadPythonParser(): Promise<ParsePython> {
  const parser = await loadTreeSitter();
  return (text) => {
    const file = new SourceFile('', text, parser);
    const expressions = new ExpressionReader(file);
    const reader = new StatementReader(file, expressions);
    const body = reader.block(file.tree.root);
    const invalidLines = new Set(file.tree.errors.map((start) => file.spanOf({ start, end: start }).line));
    const { functions, operations } = expressions;
    return { body, functions, operations, statements: reader.statements, invalidLines };
  };
}
