/** The statements by which a file chooses the mode and the syntax level. */
import { stringOf } from '../../analyzer/python/constants';
import { allImports, joinModule } from '../../analyzer/python/imports';
import type { SourceFile } from '../../analyzer/python/source-file';
import {
  ancestor,
  dottedParts,
  field,
  findAll,
  isTarget,
  keywordArgument,
  type Node,
} from '../../analyzer/python/tree';

/** `either` stands for a choice that is made when the program runs. */
export type Switch = (
  | { readonly name: 'mode'; readonly value: 'graph' | 'pynative' | 'either' }
  | { readonly name: 'level'; readonly value: 'strict' | 'lax' | 'either' }
  | { readonly name: 'jit'; readonly value: 'off' | 'either' }
  | { readonly name: 'ignored'; readonly value: string }
) & {
  /** Under `if __name__ == '__main__'`, so importing the file does not run it. */
  readonly mainOnly: boolean;
};

const MENTION = /set_context|MS_JIT|MS_DEV_JIT_SYNTAX_LEVEL|_ENABLE_FALLBACK/;

/** The last name of a constant or the text of a literal, followed through a variable that is assigned once. */
function spelling(file: SourceFile, node: Node): string {
  const stores = node.name ? findAll(file.tree.root, (other) => other.name === node.name && isTarget(other)) : [];
  const value = (stores.length === 1 && field(stores[0]?.parent, 'right')) || node;
  return dottedParts(value)?.at(-1) ?? stringOf(file, value) ?? file.textOf(value);
}

function interpret(key: string, text: string, mainOnly: boolean): Switch[] {
  const pick = <T>(choices: Record<string, T>) => (Object.hasOwn(choices, text) ? choices[text]! : 'either');
  switch (key) {
    case 'mode': {
      const value = pick({ GRAPH_MODE: 'graph', 0: 'graph', PYNATIVE_MODE: 'pynative', 1: 'pynative' } as const);
      return [{ name: 'mode', value, mainOnly }];
    }
    case 'jit_syntax_level':
    case 'MS_DEV_JIT_SYNTAX_LEVEL':
      return [
        { name: 'level', value: pick({ STRICT: 'strict', 0: 'strict', LAX: 'lax', 2: 'lax' } as const), mainOnly },
      ];
    case 'MS_DEV_ENABLE_FALLBACK':
      return text === '0' ? [{ name: 'level', value: 'strict', mainOnly }] : [];
    case 'MS_JIT':
      return text === '0' ? [{ name: 'jit', value: 'off', mainOnly }] : [];
    case 'MS_JIT_IGNORE_MODULES':
      return text.split(',').map((value) => ({ name: 'ignored', value: value.trim(), mainOnly }));
    default:
      return [];
  }
}

export function switchesIn(file: SourceFile): Switch[] {
  if (!MENTION.test(file.text)) return [];
  const imports = allImports(file);
  const isSetContext = (call: Node): boolean => {
    const [first, ...rest] = dottedParts(call.children[0]) ?? [];
    const bound = imports.find(({ name }) => name === first) ?? imports.find(({ name }) => name === '*');
    const head = bound && joinModule(bound.module, bound.name === '*' ? first : bound.member);
    return /^mindspore\.(context\.)?set_context$/.test([head, ...rest].join('.'));
  };
  const settingsOf = (node: Node): [string | undefined, Node | undefined][] => {
    if (node.type === 'call') {
      if (file.textOf(node.children[0]).endsWith('environ.setdefault')) {
        const [key, value] = field(node, 'arguments')?.children ?? [];
        return [[stringOf(file, key), value]];
      }
      return isSetContext(node) ? ['mode', 'jit_syntax_level'].map((key) => [key, keywordArgument(node, key)]) : [];
    }
    const [table, key] = field(node, 'left')?.children ?? [];
    return file.textOf(table).endsWith('environ') ? [[stringOf(file, key), field(node, 'right')]] : [];
  };
  const isMainGuard = (node: Node) => /^__name__\s*==/.test(file.textOf(field(node, 'condition')));
  const isBranch = (node: Node) => node.type === 'if_statement' && !isMainGuard(node);

  return findAll(file.tree.root, ({ type }) => type === 'call' || type === 'assignment').flatMap((node) =>
    settingsOf(node).flatMap(([key, value]) => {
      if (!key || !value) return [];
      const found = interpret(key, spelling(file, value), ancestor(node, isMainGuard) !== undefined);
      const isChoice = (one: Switch) => /^(graph|strict|off)$/.test(one.value) && ancestor(node, isBranch);
      return found.map((one) => (isChoice(one) ? { ...one, value: 'either' } : one));
    }),
  );
}
