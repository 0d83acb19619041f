/** Navigation in IR files, and the IR of a Python line. */
import path from 'node:path';
import {
  type DocumentSymbol,
  type FoldingRange,
  Range,
  SymbolKind,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { UserError } from '../../analyzer/common/errors';
import {
  describeType,
  type IrDefinition,
  type IrFile,
  isIr,
  LARGEST_IR_MIB,
  operandsOf,
  operatorOf,
  parseIr,
  placeOf,
  type Span,
  typesOf,
} from '../../analyzer/formats/ir';
import { graphFrames } from '../explain/parts';
import type { Problem } from '../files';
import { lineReport } from '../ir/line-report';
import { IR_FILE, listing, nodesAt, readIr, stageFiles } from '../ir/stages';
import { fenced } from '../markdown';
import { IR_LANGUAGE } from '../../protocol/language';
import type { Session } from '../session';
import { SourceFinder } from '../sources';
import { holds, pathOf, uriOf } from './convert';
import type { Feature } from './feature';

const spanRange = ({ line, start, end }: Span): Range => Range.create(line - 1, start, line - 1, end);

const definitionsOf = ({ parameters, graphs }: IrFile): IrDefinition[] => [
  ...parameters,
  ...graphs.flatMap((graph) => [graph, ...graph.parameters, ...graph.nodes]),
];

function symbolOf(ir: IrFile, item: IrDefinition): DocumentSymbol {
  const selectionRange = spanRange(item.span);
  const endLine = item.kind === 'parameter' ? item.span.line : item.endLine;
  const range = Range.create(item.span.line - 1, 0, endLine - 1, ir.lines[endLine - 1]?.length ?? 0);
  if (item.kind === 'parameter')
    return { name: item.id, detail: describeType(item.type), kind: SymbolKind.Field, range, selectionRange };
  if (item.kind === 'graph') {
    const children = [...item.parameters, ...item.nodes].map((child) => symbolOf(ir, child));
    return {
      name: `@${item.name}`,
      detail: item === ir.entry ? 'entry' : '',
      kind: SymbolKind.Function,
      range,
      selectionRange,
      children,
    };
  }
  const name = item.id ? `${item.id} ${operatorOf(ir, item)}` : 'Return';
  return {
    name,
    detail: item.id && describeType(typesOf(item).output),
    kind: SymbolKind.Variable,
    range,
    selectionRange,
  };
}

function foldsOf({ graphs, lines }: IrFile): FoldingRange[] {
  const folds: FoldingRange[] = [...graphs, ...graphs.flatMap(({ nodes }) => nodes)].map(({ span, endLine }) => ({
    startLine: span.line - 1,
    endLine: endLine - 1,
  }));
  for (const [i, text] of lines.entries()) {
    if (/^# (Order|Params):/i.test(text)) folds.push({ startLine: i, endLine: i, kind: 'region' });
    const last = folds.at(-1);
    if (last?.kind && last.endLine === i - 1 && /^(# +\d+:|%para)/.test(text)) last.endLine = i;
  }
  return folds.filter(({ startLine, endLine }) => endLine > startLine);
}

function describe(ir: IrFile, item: IrDefinition): string {
  if (item.kind === 'parameter') return `${item.name}: ${describeType(item.type)}${item.isWeight ? ', a weight' : ''}`;
  if (item.kind === 'graph') {
    const parameters = item === ir.entry && item.parameters.length === 0 ? ir.parameters : item.parameters;
    const exit = item.nodes.find(({ id }) => !id);
    const lines = parameters.map((parameter) => `  ${describe(ir, parameter)}`);
    return [
      `@${item.name}, ${item.nodes.length} nodes`,
      ...lines,
      `returns ${describeType(exit && typesOf(exit).inputs[0])}`,
    ].join('\n');
  }
  const { output } = typesOf(item);
  const place = placeOf(item);
  return [
    item.id ? `${item.id} = ${operatorOf(ir, item)}: ${describeType(output)}` : 'Return',
    ...operandsOf(item).map(({ text, type }) => `  ${text.slice(0, 60)}${type ? `: ${describeType(type)}` : ''}`),
    item.fullName ?? item.scope,
    place && `${place.file.replace(/.*[\\/]/, '')}:${place.line}  ${place.code?.trim() ?? ''}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function irFiles(session: Session): Feature {
  const { connection, documents, router } = session;
  const parsed = new WeakMap<TextDocument, { version: number; ir?: IrFile }>();

  function irOf(uri: string): IrFile | undefined {
    const document = documents.get(uri);
    if (!document || (document.languageId !== IR_LANGUAGE && !IR_FILE.test(uri))) return undefined;
    if (parsed.get(document)?.version !== document.version) {
      const text = document.getText();
      const isLarge = text.length > LARGEST_IR_MIB << 20;
      if (isLarge) session.warn(`Graphstep does not read IR files over ${LARGEST_IR_MIB} MiB.`);
      parsed.set(document, { version: document.version, ir: !isLarge && isIr(text) ? parseIr(text) : undefined });
    }
    return parsed.get(document)?.ir;
  }

  function itemAt({ textDocument, position }: TextDocumentPositionParams) {
    const ir = irOf(textDocument.uri);
    if (!ir) return undefined;
    const isHere = ({ span }: { span: Span }) => span.line === position.line + 1 && holds(spanRange(span), position);
    const reference = ir.references.find(isHere);
    const items = reference?.targets ?? definitionsOf(ir).filter(isHere);
    const [item] = items;
    return item && { ir, item, items, range: spanRange((reference ?? item).span) };
  }

  router.add(
    connection.onDocumentSymbol(({ textDocument: { uri } }) => {
      const ir = irOf(uri);
      const symbols = ir && [...ir.parameters, ...ir.graphs].map((item) => symbolOf(ir, item));
      if (session.client.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport) return symbols;
      return symbols
        ?.flatMap((symbol) => [symbol, ...(symbol.children ?? [])])
        .map(({ name, kind, range }) => ({ name, kind, location: { uri, range } }));
    }),
  );
  router.add(
    connection.onFoldingRanges(({ textDocument: { uri } }) => {
      const ir = irOf(uri);
      return ir && foldsOf(ir);
    }),
  );
  router.add(
    connection.onDefinition((request) => {
      const found = itemAt(request);
      const places = found?.items.map(({ span }) => ({ uri: request.textDocument.uri, range: spanRange(span) }));
      return places?.length === 1 ? places[0] : places;
    }),
  );
  router.add(
    connection.onReferences((request) => {
      const found = itemAt(request);
      if (!found) return undefined;
      const wanted = new Set(found.items);
      const uses = found.ir.references.filter(({ targets }) => targets.some((target) => wanted.has(target)));
      const all = request.context.includeDeclaration ? [...found.items, ...uses] : uses;
      return all.map(({ span }) => ({ uri: request.textDocument.uri, range: spanRange(span) }));
    }),
  );
  router.add(
    connection.onDocumentLinks(({ textDocument: { uri } }) => {
      const lines = irOf(uri)?.lines ?? [];
      const mentions = lines.flatMap((text, i) => graphFrames([text]).map((frame) => ({ frame, text, i })));
      const finder = new SourceFinder(
        mentions.map(({ frame }) => frame),
        path.dirname(pathOf(uri) ?? '.'),
        session.roots,
      );
      return mentions.flatMap(({ frame, text, i }) => {
        if (!finder.fileOf(frame)) return [];
        const { file, line } = finder.locate(frame);
        const start = text.indexOf(frame.file);
        const end =
          start + frame.file.length + (/^(:\d+|\(\d+\))/.exec(text.slice(start + frame.file.length))?.[0].length ?? 0);
        return { range: Range.create(i, start, i, end), target: `${uriOf(file)}#L${line}` };
      });
    }),
  );

  router.handle('graphstep/irStages', ({ folder }) => stageFiles(folder));
  router.handle('graphstep/irOfLine', ({ folder, source }) => lineReport(folder, source, session.roots));
  router.handle('graphstep/irListing', ({ file, source }) => {
    const problems: Problem[] = [];
    const ir = readIr(file, problems);
    if (!ir) throw new UserError(`${file} cannot be read: ${problems[0]?.cause ?? 'it is not MindSpore IR'}.`);
    return listing(ir, source && nodesAt(ir, source.file, source.line, session.roots));
  });

  return {
    hover(request) {
      const found = itemAt(request);
      if (!found) return undefined;
      const { ir, item, items, range } = found;
      const text =
        items.length === 1
          ? describe(ir, item)
          : `One of ${items.length} values named ${item.name}. The file does not say which.`;
      return { contents: { kind: 'markdown', value: fenced(text) }, range };
    },
  };
}
