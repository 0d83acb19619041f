/** Python's syntax tree as plain objects, which are much cheaper to revisit than the parser's own nodes. */
import type { Parser, TreeCursor } from 'web-tree-sitter';

/** Comments and punctuation are left out. Offsets count UTF-16 units. */
export interface Node {
  /** The grammar's name for the node, such as `if_statement`. */
  readonly type: string;
  /** The grammar's name for its place in its parent, such as `condition`. */
  readonly field: string | null;
  readonly start: number;
  readonly end: number;
  readonly parent?: Node;
  readonly children: Node[];
  /** The name of an identifier, and otherwise empty. */
  readonly name: string;
}

export interface Tree {
  readonly root: Node;
  /** Where the text is not valid Python. */
  readonly errors: readonly number[];
}

const LEAVES = new Set(['identifier', 'integer', 'float', 'true', 'false', 'none']);
const TRIVIA = new Set(['comment', 'line_continuation']);
const FORMATTED = /^r?f/i;

export function parseTree(parser: Parser, text: string): Tree {
  const tree = parser.parse(text);
  if (!tree) throw new Error('The Python parser has no grammar.');
  const cursor = tree.walk();
  try {
    const errors = [];
    const suspects = [tree.rootNode];
    for (const node of suspects) {
      if (!node.hasError) continue;
      const inner = node.children.filter((child) => child.hasError);
      if (node.isError || inner.length === 0) errors.push(node.startIndex);
      for (const child of inner) suspects.push(child);
    }
    return { root: copy(cursor, namedTypes(parser), text), errors: errors.sort((a, b) => a - b) };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

let typesById: (string | undefined)[] | undefined;

function namedTypes({ language }: Parser): (string | undefined)[] {
  return (typesById ??= (language?.types ?? []).map((type, id) =>
    language?.nodeTypeIsNamed(id) && !TRIVIA.has(type) ? type : undefined,
  ));
}

/** Each question to the cursor crosses into WebAssembly, so this asks as few as it can. */
function copy(cursor: TreeCursor, types: (string | undefined)[], text: string): Node {
  const root: Node = { type: 'module', field: null, start: 0, end: text.length, children: [], name: '' };
  let parent = root;
  if (!cursor.gotoFirstChild()) return root;
  for (;;) {
    const type = types[cursor.nodeTypeId];
    if (type) {
      const [start, end] = [cursor.startIndex, cursor.endIndex];
      // Python compares identifiers in this normal form.
      const name = type === 'identifier' ? text.slice(start, end).normalize('NFKC') : '';
      const node: Node = { type, field: cursor.currentFieldName, start, end, parent, children: [], name };
      parent.children.push(node);
      const isLeaf = type === 'string' ? !FORMATTED.test(text.slice(start, start + 2)) : LEAVES.has(type);
      if (!isLeaf && cursor.gotoFirstChild()) {
        parent = node;
        continue;
      }
    }
    while (!cursor.gotoNextSibling()) {
      if (!parent.parent) return root;
      cursor.gotoParent();
      parent = parent.parent;
    }
  }
}

export const field = (node: Node | undefined, name: string): Node | undefined =>
  node?.children.find((child) => child.field === name);

export const fields = (node: Node, name: string): Node[] => node.children.filter((child) => child.field === name);

export const nameOf = (definition: Node): string => field(definition, 'name')?.name ?? 'lambda';

export const contains = (outer: Node, inner: Node): boolean => outer.start <= inner.start && inner.end <= outer.end;

export const isFunction = (node: Node): boolean => node.type === 'function_definition' || node.type === 'lambda';

export const isLoop = (node: Node): boolean => node.type === 'for_statement' || node.type === 'while_statement';

/** The nodes below `node` that pass `test`, in source order. */
export function findAll(node: Node | undefined, test: (node: Node) => boolean): Node[] {
  const found: Node[] = [];
  const pending = node ? [node] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (test(next)) found.push(next);
    for (let i = next.children.length - 1; i >= 0; i--) pending.push(next.children[i]!);
  }
  return found;
}

export function ancestor(node: Node, test: (node: Node) => boolean): Node | undefined {
  let outer = node.parent;
  while (outer && !test(outer)) outer = outer.parent;
  return outer;
}

export function unwrapped(node: Node): Node {
  while (node.type === 'parenthesized_expression' && node.children[0]) node = node.children[0];
  return node;
}

/** The names of `a.b.c`, or undefined for any other expression. */
export function dottedParts(node: Node | undefined): string[] | undefined {
  const parts: string[] = [];
  for (; node?.type === 'attribute'; node = node.children[0]) parts.unshift(node.children[1]?.name ?? '');
  return node?.type === 'identifier' ? [node.name, ...parts] : undefined;
}

export function keywordArgument(call: Node, name: string): Node | undefined {
  const given = field(call, 'arguments')?.children.find((a) => a.type === 'keyword_argument' && nameOf(a) === name);
  return field(given, 'value');
}

const PATTERNS = /^(pattern_list|(tuple|list|list_splat)_pattern|as_pattern_target|tuple|list)$/;

/** Whether the expression is assigned to, alone or within a pattern. */
export function isTarget(node: Node): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (parent.type === 'as_pattern_target') return true;
  if (PATTERNS.test(parent.type)) return isTarget(parent);
  return node.field === 'left' && /^(assignment|augmented_assignment|for_statement|for_in_clause)$/.test(parent.type);
}
