/** What is wrong with a compiled function as a whole. */
import { parametersOf } from '../../../analyzer/python/parameters';
import { contains, field, findAll, nameOf, type Node } from '../../../analyzer/python/tree';
import type { Frame } from '../model/frame';
import type { FunctionValue } from '../model/values';
import { report } from './report';

const MOST_TINY_OPERATIONS = 2;

/** The end of the last statement. The node itself also covers the comments after that. */
function endOfCode(node: Node): number {
  const last = node.children.at(-1);
  return last && (node.type === 'block' || last.type === 'block' || last.type.endsWith('_clause'))
    ? endOfCode(last)
    : node.end;
}

function checkIndentation(frame: Frame, node: Node): void {
  const { file } = frame;
  const { line, column, endLine } = file.place({ start: node.start, end: endOfCode(node) });
  if (column === 1) return;
  const shallow = new RegExp(`\\n[ \\t]{0,${column - 2}}\\S`);
  if (!shallow.test(file.textOf(node))) return;
  for (let next = line + 1; next <= endLine; next++) {
    const { start, end } = file.lineExtent(next);
    const indent = file.textOf({ start, end }).search(/\S/);
    if (indent < 0 || indent >= column - 1) continue;
    const inString = findAll(node, (inner) => inner.type === 'string' && inner.start < start && start < inner.end);
    const body = file.place(field(node, 'body') ?? node);
    const text = file.textOf(file.lineExtent(body.line)).match(/^\s*/)?.[0] ?? '';
    const fix =
      inString.length > 0 ? undefined : { title: 'Indent the line', edits: [{ start, end: start + indent, text }] };
    const message = 'This line is indented less than its `def`, so the compiler cannot read the function. Indent it.';
    report(frame, 'GS132', { start: start + indent, end }, message, { whenParsed: true, fix });
  }
}

/** Limits that the documentation gives for 1.x. */
function checkOldLimits(frame: Frame, { node, defaults }: FunctionValue, isEntry: boolean): void {
  const name = field(node, 'name') ?? node;
  if (findAll(node, ({ type }) => /^(return|raise)_statement$/.test(type)).length === 0) {
    report(frame, 'GS108', name, 'Before 2.0, a compiled function must return a value.', { whenParsed: true });
  }
  for (const parameter of parametersOf(node)) {
    if (isEntry && parameter.form === 'keywords') {
      report(
        frame,
        'GS109',
        parameter.node,
        'Before 2.0, the outermost network cannot take `**kwargs`. Name its inputs.',
      );
    }
    if (defaults.get(parameter.name)?.kind === 'tensor') {
      const message = 'Before 2.0, a tensor as a default value may not compile. Default to `None`.';
      report(frame, 'GS127', parameter.node, message, { severity: 'warning' });
    }
  }
}

function checkTiny(frame: Frame, node: Node): void {
  const body = field(node, 'body');
  if (body?.children.length !== 1) return;
  const operations = findAll(body, ({ type }) => type === 'call' || type.endsWith('_operator'));
  const isOperator = (call: Node) => call.type !== 'call' || /^(\w+\.)?(ops|mint)\./.test(frame.file.textOf(call));
  if (operations.length === 0 || operations.length > MOST_TINY_OPERATIONS || !operations.every(isOperator)) return;
  const message = `Calling a compiled \`${nameOf(node)}\` may cost more than its few operations save. Compile its caller.`;
  report(frame, 'GS307', field(node, 'name') ?? node, message, { severity: 'hint' });
}

export function checkDefinition(frame: Frame, callee: FunctionValue, isEntry: boolean): void {
  const { node } = callee;
  if (node.type === 'lambda') return;
  const outer = frame.call?.caller;
  const isNested = outer?.inGraph && outer.file === frame.file && outer.call && contains(outer.call.callee.node, node);
  if (!isNested) checkIndentation(frame, node);
  if (frame.release < 200) checkOldLimits(frame, callee, isEntry);
  if (isEntry && callee.jit && outer?.loops.length) checkTiny(frame, node);
}
