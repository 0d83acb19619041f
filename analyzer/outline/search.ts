/** Finds nodes by name, type, regular expression or source line, and by a place in the source. */
import path from 'node:path';
import vm from 'node:vm';
import type { NodeLink, SourcePoint, SourceRange } from '../../protocol/pages/addresses';
import type { Matches } from '../../protocol/pages/graph';
import { causeOf, UserError } from '../common/errors';
import type { GraphNode } from '../run/graph';
import { nodeTitle } from './labels';
import type { Subject } from './subject';
import { SECTIONS } from './wiring';

const MOST_MATCHES = 100;
const MOST_AT_CURSOR = 500;
const SEARCH_SECONDS = 3;
const SEPARATORS = /[\s./]+/;

type Test = (node: GraphNode) => boolean;

/** The Windows rules accept both separators, and a path may have been recorded on either system. */
const nameOf = (file: string): string => path.win32.basename(file);

const sectionOrder =
  ({ outline }: Subject) =>
  (node: GraphNode): number =>
    SECTIONS.indexOf(outline.wiring.sectionOf(node));

export function search(subject: Subject, query: string): Matches {
  const { outline } = subject;
  const test = parseQuery(subject, query.trim());
  const found = outline.root.nodes.filter(test);
  const order = sectionOrder(subject);
  // A whole name, as `conv2` in `layer3.conv2`, is more likely meant than the same letters in `Conv2D`.
  const words = query.toLowerCase().split(SEPARATORS);
  const wholeWords = (node: GraphNode): number => {
    const names = [node.type, ...outline.wiring.cellsOf(node).map(({ name }) => name)];
    const own = names.join(' ').toLowerCase().split(SEPARATORS);
    return words.filter((word) => own.includes(word)).length;
  };
  const first = found
    .map((node) => ({ node, rank: order(node) - SECTIONS.length * wholeWords(node) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_MATCHES)
    .map(({ node }) => node);
  return {
    total: found.length,
    first: first.map((node) => ({ ...outline.link(node), place: placeOf(subject, node) })),
  };
}

function parseQuery(subject: Subject, query: string): Test {
  const [, file, line] = /^(?:line|(.+\.py))?:\s*(\d+)$/.exec(query) ?? [];
  if (line !== undefined) {
    return (node) => {
      const { location } = subject.place(node);
      return !!location && onLine(location, Number(line)) && (!file || nameOf(location.file) === nameOf(file));
    };
  }
  const type = /^type:\s*(.*)$/.exec(query)?.[1]?.toLowerCase();
  if (type !== undefined) return (node) => node.type.toLowerCase() === type;
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/.exec(query) ?? [];
  if (source !== undefined) {
    const found = matchingNodes(subject, source, flags);
    return (node) => found.has(node);
  }
  const words = query.toLowerCase().split(/\s+/);
  return (node) => {
    const text = textsOf(subject, node).join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

/** A pattern can backtrack for ever, and only a script's time limit interrupts that. */
function matchingNodes(subject: Subject, source: string, flags: string | undefined): Set<GraphNode> {
  const candidates = subject.outline.root.nodes.map((node) => ({ node, texts: textsOf(subject, node) }));
  const found = new Set<GraphNode>();
  const run = (): void => {
    const pattern = new RegExp(source, flags);
    for (const { node, texts } of candidates) if (texts.some((text) => text.search(pattern) >= 0)) found.add(node);
  };
  try {
    vm.runInNewContext('run()', { run }, { timeout: SEARCH_SECONDS * 1000 });
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw new UserError(isLate ? `The pattern took more than ${SEARCH_SECONDS} seconds to match.` : causeOf(error));
  }
  return found;
}

function textsOf({ outline }: Subject, node: GraphNode): string[] {
  const weights = node.operands.flatMap((port) => (port.node.kind === 'weight' ? [port.node.name] : []));
  return [nodeTitle(node), node.name, cellPath(outline.wiring.cellsOf(node)), ...weights];
}

const cellPath = (cells: readonly { name: string }[]): string => cells.map(({ name }) => name).join('.');

function placeOf(subject: Subject, node: GraphNode): string {
  const { location } = subject.place(node);
  const cells = cellPath(subject.outline.wiring.cellsOf(node).slice(-3));
  const line = location && `${nameOf(location.file)}:${location.line}`;
  const section = subject.outline.wiring.sectionOf(node);
  return [section !== 'forward' && section, cells, line].filter(Boolean).join(' · ');
}

const onLine = (range: SourceRange, line: number): boolean => range.line <= line && line <= range.endLine;

const covers = (range: SourceRange, { line, column }: SourcePoint): boolean =>
  (range.line < line || range.column <= column) && (line < range.endLine || column <= range.endColumn);

const sizeOf = (range: SourceRange): number => (range.endLine - range.line) * 1e6 + range.endColumn - range.column;

/** Pass by pass, so the forward pass comes first. */
export function nodesAt(subject: Subject, point: SourcePoint): NodeLink[] {
  const near = subject.outline.root.nodes.flatMap((node) => {
    const { location } = subject.place(node);
    return location?.file === point.file && onLine(location, point.line) ? [{ node, location }] : [];
  });
  const covering = near.filter(({ location }) => covers(location, point));
  const least = covering.reduce((size, { location }) => Math.min(size, sizeOf(location)), Infinity);
  const innermost = covering.filter(({ location }) => sizeOf(location) === least).map(({ node }) => node);
  const nodes =
    innermost.length > 0 ? innermost : [...near.map(({ node }) => node), ...subject.calledFrom(point.file, point.line)];
  const order = sectionOrder(subject);
  return [...new Set(nodes)]
    .sort((a, b) => order(a) - order(b) || a.index - b.index)
    .slice(0, MOST_AT_CURSOR)
    .map((node) => subject.outline.link(node));
}
