/** Rules on calls of built-ins, other libraries, and the methods of tensors and lists. */
import type { Node } from '../../../analyzer/python/tree';
import type { Frame } from '../model/frame';
import { allArguments, type Arguments, isVariable, type Sequence, type Tensor } from '../model/values';
import { isStrict, report } from './report';

const FRESH_EACH_CALL =
  /^((numpy\.)?random\.(?!seed|[gs]et_?state|default_rng|[A-Z])\w+|time\.(time|perf_counter|monotonic|process_time)(_ns)?|datetime\.\w+\.(now|utcnow|today)|uuid\.uuid[14])$/;
const THIRD_PARTY = /^(numpy|scipy|math|random|cv2|pandas|sklearn)\./;
const NOT_IN_STRICT = /^builtins\.(bin|bytearray|chr|frozenset|hash|hex|id|oct|ord|repr|set|sorted)$/;
const NOT_IN_FALLBACK = /^builtins\.(compile|eval|exec|input|open|delattr|setattr|memoryview|property|__import__)$/;
const SLOW = 'Python runs this on every step, which is slow and cannot be exported. Use tensor operations.';

const lacksInterpreter = (frame: Frame): boolean => isStrict(frame) || frame.release < 200;

function checkFrozen(frame: Frame, site: Node, name: string): void {
  const isOld = frame.release === 200 && frame.treatment?.capture === 'ast';
  if (isOld && name.startsWith('time.') && site.parent?.type === 'binary_operator') {
    report(frame, 'GS201', site, `On 2.0, graph code cannot compute with \`${name}()\`. Pass the value in.`);
  } else if (!isOld || !name.startsWith('random.')) {
    const advice = name.includes('random')
      ? 'Use an operator such as `ops.rand`, or pass the value in.'
      : 'Pass the value in.';
    const message = `\`${name}\` runs once, while compiling, so every step gets the same value. ${advice}`;
    report(frame, 'GS201', site, message, { severity: 'warning' });
  }
}

function checkGradientCut(frame: Frame, site: Node, what: string): boolean {
  if (!frame.treatment?.differentiated && frame.treatment?.capture !== 'trace') return false;
  const isOld = frame.release <= 200;
  if (frame.treatment.capture === 'trace') {
    report(frame, 'GS202', site, `Tracing keeps the value that ${what} gives on the first call.`, {
      severity: 'warning',
    });
  } else if (isOld && what === '`float()`') {
    report(frame, 'GS202', site, 'Up to 2.0, the gradient of `float()` on a tensor cannot be compiled.');
  } else {
    const message = `${isOld ? 'The gradient is wrong' : 'No gradient passes'} through ${what}. If one should, use tensor operations.`;
    report(frame, 'GS202', site, message, { severity: isOld ? 'warning' : 'info' });
  }
  return true;
}

function checkBuiltin(frame: Frame, site: Node, name: string, args: Arguments, takesVariable: boolean): void {
  const [first] = args.positional;
  const call = `\`${name.slice('builtins.'.length)}()\``;
  if (NOT_IN_FALLBACK.test(name)) {
    report(frame, 'GS121', site, `Up to 2.0, ${call} cannot be compiled.`, {
      severity: frame.release <= 200 && 'error',
    });
  } else if (NOT_IN_STRICT.test(name) && takesVariable) {
    const severity = name === 'builtins.sorted' ? 'error' : 'warning';
    if (!lacksInterpreter(frame)) report(frame, 'GS301', site, SLOW, { severity: 'info' });
    else report(frame, 'GS121', site, `Without the Python fallback, ${call} takes only constants.`, { severity });
  } else if (name === 'builtins.next' && first?.kind === 'made' && first.by === 'builtins.iter') {
    const message = 'In a graph, `next(iter(items))` gives the pair of the first item and the rest. Write `items[0]`.';
    report(frame, 'GS121', site, message, { severity: 'warning' });
  } else if (name === 'builtins.float' && first?.kind === 'tensor' && first.variable) {
    checkGradientCut(frame, site, call);
  } else if (name === 'builtins.print' && frame.release >= 106 && frame.release < 200) {
    const severity = allArguments(args).every((value) => value.kind === 'scalar' && !value.variable) && 'warning';
    report(frame, 'GS210', site, 'Before 2.0, this prints once, while compiling. Print a tensor with it.', {
      severity,
    });
  }
}

function checkFrameworkCall(frame: Frame, site: Node, name: string, args: Arguments): void {
  const isTensor = /\.[Tt]ensor$/.test(name);
  const [data] = args.positional;
  if (frame.treatment?.capture === 'loader') {
    const severity = (isTensor || /^mindspore\.(ops|mint)\./.test(name)) && (frame.release <= 200 ? 'warning' : 'info');
    report(frame, 'GS401', site, 'Tensors and operators in a data loader can crash or hang its workers. Use NumPy.', {
      severity,
    });
  } else if (isTensor && frame.release < 106) {
    report(frame, 'GS110', site, 'Before 1.6, graph code cannot make a Tensor. Make it in `__init__`.');
  } else if (isTensor && frame.release === 200 && data?.kind === 'unknown' && data.extractedBy === 'asnumpy') {
    report(
      frame,
      'GS207',
      site,
      'On 2.0, a Tensor made from `.asnumpy()` can hold wrong values. Use the tensor itself.',
      { severity: 'warning' },
    );
  } else if (frame.release < 200 && /^mindspore\.(ops|nn)\.(.*\.)?[A-Z]\w+$/.test(name) && args.keywords.size > 0) {
    const message = 'Before 2.0, graph code may not build an operator or Cell with keywords. Build it in `__init__`.';
    report(frame, 'GS129', site, message, { severity: 'warning' });
  }
}

export function checkExternalCall(frame: Frame, site: Node, name: string, args: Arguments): void {
  if (!frame.treatment) return;
  const takesVariable = allArguments(args).some(isVariable);
  // The call that took the value out of its tensor has been reported already.
  const takesTensor = allArguments(args).some((value) => value.kind !== 'unknown' && isVariable(value));
  if (name.startsWith('mindspore.')) checkFrameworkCall(frame, site, name, args);
  else if (name.startsWith('builtins.')) checkBuiltin(frame, site, name, args, takesVariable);
  else if (FRESH_EACH_CALL.test(name) && !takesVariable) checkFrozen(frame, site, name);
  else if (THIRD_PARTY.test(name) && takesTensor) {
    if (!lacksInterpreter(frame)) report(frame, 'GS301', site, SLOW, { severity: 'info' });
    else
      report(
        frame,
        'GS120',
        site,
        `Without the Python fallback, \`${name}\` takes only constants. Use \`ops\` or \`mint\`.`,
      );
  }
}

export function checkTensorMethod(frame: Frame, call: Node, tensor: Tensor, name: string): void {
  if (name === 'set_data' && tensor.parameter) {
    report(frame, 'GS134', call, "A Parameter's `set_data` cannot be compiled. Use `ops.assign`.");
  } else if (name === 'asnumpy' && lacksInterpreter(frame) && (tensor.variable || frame.release >= 210)) {
    report(
      frame,
      'GS120',
      call,
      'Without the Python fallback, `.asnumpy()` cannot be compiled. Use tensor operations.',
    );
  } else if (tensor.variable && (name === 'asnumpy' || name === 'item')) {
    const isCut = checkGradientCut(frame, call, `\`.${name}()\``);
    if (!isCut && name === 'asnumpy') report(frame, 'GS301', call, SLOW, { severity: 'info' });
  }
}

export function checkListMethod(frame: Frame, site: Node, list: Sequence, name: string, args: Arguments): void {
  if (list.type !== 'list') return;
  const [index] = args.positional;
  if ((name === 'pop' || name === 'insert') && index && isVariable(index)) {
    report(frame, 'GS128', site, `The index of \`${name}\` must be a constant.`);
  }
  const reachesOriginal = /^(extend|pop|reverse|insert)$/.test(name);
  const isLost = reachesOriginal ? frame.release <= 200 || isStrict(frame) : /^(append|clear|__setitem__)$/.test(name);
  if (!isLost || list.madeInGraph) return;
  const message = 'This changes a copy: the list outside the graph stays as it was. Return the new list.';
  report(frame, 'GS204', site, message, { severity: 'warning' });
}
