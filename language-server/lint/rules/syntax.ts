/** What the compiler's parser rejects. */
import { dottedParts, field, findAll, type Node } from '../../../analyzer/python/tree';
import type { Code } from '../catalogue';
import type { Frame } from '../model/frame';
import { type Options, report } from './report';

type Check = (frame: Frame, node: Node) => void;

function reject(frame: Frame, code: Code, node: Node, what: string, advice: string, options: Options = {}): void {
  report(frame, code, node, `${what} cannot be compiled. ${advice}`, { whenParsed: true, ...options });
}

const always =
  (code: Code, what: string, advice: string): Check =>
  (frame, node) =>
    reject(frame, code, node, what, advice);

const before = (frame: Frame, release: number): Options['severity'] => frame.release < release && 'error';

function checkAsync(frame: Frame, node: Node): void {
  if (frame.file.text.startsWith('async', node.start)) reject(frame, 'GS101', node, '`async`', 'Use the plain form.');
}

function checkLoop(frame: Frame, node: Node): void {
  checkAsync(frame, node);
  const otherwise = field(node, 'alternative');
  if (otherwise) reject(frame, 'GS104', otherwise, "A loop's `else`", 'Keep a flag, and test it after the loop.');
  const isExit = ({ type }: Node) => /^(break|return|raise)_statement$/.test(type);
  if (field(node, 'condition')?.type === 'true' && findAll(node, isExit).length === 0) {
    report(frame, 'GS131', node, 'This loop has no exit, so compiling it never ends. Add a `break` or a `return`.');
  }
}

function checkClauses(frame: Frame, node: Node): void {
  const [, second] = node.children.filter(({ type }) => type === 'for_in_clause');
  if (second) reject(frame, 'GS105', second, 'A second `for` in one comprehension', 'Use nested loops.');
}

function checkSet(frame: Frame, node: Node): void {
  const operands = node.parent?.type === 'comparison_operator' ? node.parent.children : [];
  const previous = operands[operands.indexOf(node) - 1];
  const isMembership = previous && frame.file.operatorBetween(previous, node).endsWith('in');
  const text = `[${frame.file.textOf(node).slice(1, -1)}]`;
  const fix = isMembership ? { title: 'Use a list', edits: [{ start: node.start, end: node.end, text }] } : undefined;
  reject(frame, 'GS102', node, 'A set', 'Use a list or a tuple.', { fix });
}

function checkAnnotation(frame: Frame, node: Node): void {
  const [left, type] = [field(node, 'left'), field(node, 'type')];
  if (!left || !type) return;
  const edit = field(node, 'right')
    ? { start: left.end, end: type.end, text: '' }
    : { start: node.start, end: node.end, text: 'pass' };
  // The parser's source handles it from about 2.4.
  const severity = frame.release <= 200 ? 'error' : frame.release < 204 && 'warning';
  const fix = { title: 'Remove the annotation', edits: [edit] };
  reject(frame, 'GS103', node, 'An annotated assignment', 'Remove the annotation.', { severity, fix });
}

function checkChain(frame: Frame, node: Node): void {
  const [, middle, last, ...more] = node.children;
  if (!middle || !last) return;
  // Splitting evaluates the middle twice, and `and` binds less tightly than a `not` in front.
  const isSafe = more.length === 0 && dottedParts(middle) && node.parent?.type !== 'not_operator';
  const edits = [{ start: middle.end, end: middle.end, text: ` and ${frame.file.textOf(middle)}` }];
  const fix = isSafe ? { title: 'Split the comparison', edits } : undefined;
  reject(frame, 'GS106', node, 'A chained comparison', 'Join two comparisons with `and`.', {
    severity: before(frame, 202),
    fix,
  });
}

const IMPORT = always('GS101', 'An `import`', 'Move it to the top of the file.');

const CHECKS = new Map<string, Check>(
  Object.entries<Check>({
    try_statement: always(
      'GS101',
      'A `try` statement',
      'Test the condition instead, or catch the error in the caller.',
    ),
    delete_statement: always('GS101', 'A `del` statement', 'Remove it: the compiler frees values itself.'),
    import_statement: IMPORT,
    import_from_statement: IMPORT,
    nonlocal_statement: always('GS101', 'A `nonlocal` statement', 'Return the new value instead.'),
    match_statement: always('GS101', 'A `match` statement', 'Use `if` and `elif`.'),
    class_definition: always('GS101', 'A class definition', 'Move it out of the function.'),
    function_definition: checkAsync,
    yield: always('GS102', '`yield`', 'Build and return a list.'),
    await: always('GS102', '`await`', 'Wait outside the compiled code.'),
    named_expression: always('GS102', '`:=`', 'Assign on a line of its own.'),
    set: checkSet,
    set_comprehension: always('GS102', 'A set comprehension', 'Build a list.'),
    assignment: checkAnnotation,
    for_statement: checkLoop,
    while_statement: checkLoop,
    list_comprehension: checkClauses,
    generator_expression: checkClauses,
    comparison_operator: checkChain,
    dictionary_comprehension(frame, node) {
      checkClauses(frame, node);
      reject(frame, 'GS110', node, 'Before 2.2, a dict comprehension', 'Fill the dict in a loop.', {
        severity: before(frame, 202),
      });
    },
    with_statement(frame, node) {
      checkAsync(frame, node);
      reject(frame, 'GS110', node, 'Before 1.9, `with`', 'Move it to the caller.', { severity: before(frame, 109) });
    },
    binary_operator(frame, node) {
      const [left, right] = node.children;
      if (frame.release >= 200 || !left || !right || frame.file.operatorBetween(left, right) !== '@') return;
      reject(frame, 'GS110', node, 'Before 2.0, `@`', 'Use `ops.matmul`.');
    },
  }),
);

/** Checks one statement or expression of graph code, without its parts. */
export const checkSyntax: Check = (frame, node) => CHECKS.get(node.type)?.(frame, node);
