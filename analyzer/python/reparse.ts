/** Parses an edited file again, reading only the top-level statements around the edit. */
import type { Parser } from 'web-tree-sitter';
import { type Node, parseTree, type Tree } from './tree';

export interface Parsed {
  readonly text: string;
  readonly tree: Tree;
}

/** Adds a copy of `node` to `root`, moved by a number of characters. */
function append(root: Node, node: Node, by: number): void {
  const [originals, parents] = [[node], [root]];
  for (let next = originals.pop(); next; next = originals.pop()) {
    const { type, field, start, end, name, children } = next;
    const parent = parents.pop()!;
    const copy: Node = { type, field, start: start + by, end: end + by, parent, children: [], name };
    parent.children.push(copy);
    for (let i = children.length - 1; i >= 0; i--) {
      originals.push(children[i]!);
      parents.push(copy);
    }
  }
}

/** The lengths of the beginning and of the end that two texts share. They do not overlap. */
function sharedEnds(a: string, b: string): [number, number] {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a.charCodeAt(head) === b.charCodeAt(head)) head++;
  while (head + tail < most && a.charCodeAt(a.length - 1 - tail) === b.charCodeAt(b.length - 1 - tail)) tail++;
  return [head, tail];
}

/** Gives the same tree as `parseTree`. */
export function reparse(parser: Parser, text: string, old: Parsed | undefined): Tree {
  if (!old || old.tree.errors.length > 0) return parseTree(parser, text);
  const [head, tail] = sharedEnds(old.text, text);
  const statements = old.tree.root.children;
  const starts = statements.map(({ start }) => start).filter((start) => old.text[start - 1] === '\n');
  // An untouched statement is read on each side, since the edit may continue the one or run on into the other.
  const from = starts.filter((start) => start < head).at(-2) ?? 0;
  const to = starts.filter((start) => start > old.text.length - tail)[1] ?? old.text.length;
  const growth = text.length - old.text.length;
  const part = parseTree(parser, text.slice(from, to + growth));
  if (part.errors.length > 0) return parseTree(parser, text);

  const root: Node = { ...part.root, end: text.length, children: [] };
  for (const node of statements) if (node.start < from) append(root, node, 0);
  for (const node of part.root.children) append(root, node, from);
  for (const node of statements) if (node.start >= to) append(root, node, growth);
  return { root, errors: [] };
}
