/** Serves the graph page from graphs alone, with no dump and no source mapping. */
import path from 'node:path';
import type { DataRequests } from '../../protocol/pages/graph';
import type { RequestOf } from '../../protocol/pages';
import { UserError } from '../common/errors';
import { ensure, groupBy, once } from '../common/collections';
import type { Graph, GraphNode, RecordedFrame } from '../run/graph';
import { asQuoted } from '../python/encoding';
import { comparable } from '../source/files/lines';
import { SourceLocator } from '../source/files/locate';
import { SourceTexts } from '../source/files/texts';
import { answerOutline, outlinesOf, type Subject } from '.';
import { correctedScopes } from './scopes';

/** Where to look for the sources that the graphs name. */
export interface Surroundings {
  /** The file that the graphs come from. */
  readonly file: string;
  readonly sourceRoot?: string;
}

export function serveGraphs(
  graphs: readonly Graph[],
  surroundings: Surroundings,
): (request: RequestOf<DataRequests>) => unknown {
  const outlines = graphs.map((graph) => once(() => outlinesOf(graph, correctedScopes(graph))));
  const runs = graphs.map(({ id, name }) => ({ graph: id, label: name || `Graph ${id}` }));
  const texts = new SourceTexts();
  let place = placer(graphs, surroundings, texts);
  return (request) => {
    if (texts.poll().length > 0) place = placer(graphs, surroundings, texts);
    if (request.kind === 'locate') return { at: { rank: 0, step: 0, run: 0 }, ranks: 1, runs };
    if (request.kind === 'statistics' || request.kind === 'values' || request.kind === 'shades') {
      throw new UserError('A graph file holds no values. Replay a dump to see them.');
    }
    const { at } = request.arguments;
    const outline = outlines[at.run]?.()(at);
    if (!outline) throw new UserError(`The file has no graph ${at.run}.`);
    return answerOutline({ outline, place, calledFrom: () => [] }, request);
  };
}

const userFrame = (node: GraphNode): RecordedFrame | undefined => node.stacks[0]?.find(({ library }) => !library);

/** Places a node at the innermost frame of the user's, if that line is unchanged. That is a hint, and is shown as one. */
function placer(graphs: readonly Graph[], { file, sourceRoot }: Surroundings, files: SourceTexts): Subject['place'] {
  const locator = new SourceLocator(path.dirname(file), { sourceRoot });
  const framesByFile = once(() =>
    groupBy(
      graphs.flatMap(({ nodes }) => nodes.flatMap((node) => userFrame(node) ?? [])),
      (frame) => frame.file,
    ),
  );
  const sources = new Map<string, { local: string; lines: readonly string[] } | undefined>();
  const sourceOf = (recorded: string) =>
    ensure(sources, recorded, () => {
      const texts = framesByFile()
        .get(recorded)
        ?.flatMap(({ line, code }) => (code ? [[line, code] as const] : []));
      const local = locator.locate(recorded, new Map(texts));
      const lines = local === undefined ? undefined : files.linesOf(local);
      return local && lines ? { local, lines: asQuoted(lines, [...new Map(texts).values()]) } : undefined;
    });
  return (node) => {
    const frame = userFrame(node);
    const source = frame && sourceOf(frame.file);
    const text = frame && source?.lines[frame.line - 1];
    if (!frame || !source || text === undefined) return { certain: false };
    const keyOf = comparable([frame.code ?? text]);
    if (keyOf(text) !== keyOf(frame.code ?? text)) return { certain: false };
    const { line, column = 0, endLine = line, endColumn = text.length } = frame;
    return { location: { file: source.local, line, column, endLine, endColumn }, certain: false };
  };
}
