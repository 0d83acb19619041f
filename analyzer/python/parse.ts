import { Language, Parser } from 'web-tree-sitter';
import { once } from '../common/collections';
import type { Syntax } from './ast';
import { ExpressionReader } from './expressions';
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
    const tree = parser.parse(text);
    if (!tree) throw new Error('The Python parser has no grammar.');
    try {
      const expressions = new ExpressionReader();
      const reader = new StatementReader(expressions);
      const body = reader.block(tree.rootNode);
      const errors = tree.rootNode.hasError ? tree.rootNode.descendantsOfType('ERROR') : [];
      const invalidLines = new Set(errors.map((error) => error.startPosition.row + 1));
      const { functions, operations } = expressions;
      return { body, functions, operations, statements: reader.statements, invalidLines };
    } finally {
      tree.delete();
    }
  };
}
