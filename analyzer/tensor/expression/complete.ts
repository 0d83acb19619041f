import type { Scope, Value } from '../value';
import { isModule } from './evaluate';
import { ATTRIBUTES, CONSTANTS, FUNCTIONS, RELATIVES } from './functions';
import { NAME } from './tokens';

export interface Completion {
  readonly label: string;
  /** These are also the Debug Adapter Protocol's names. */
  readonly type: 'variable' | 'property' | 'method' | 'function' | 'value';
  /** The label replaces the text from this offset, counted from 0, up to the cursor. */
  readonly start: number;
}

const LOOK_BACK = 200;
const IS_NAME = new RegExp(`^${NAME}$`, 'u');
const PARTIAL_NAME = /\p{XID_Continue}*$/u;
const PATH = new RegExp(String.raw`(?<![.\p{XID_Continue}])${NAME}(?:\.${NAME}|\[(?:\d+|'[^']*'|"[^"]*")\])*$`, 'u');
const PATH_STEP = /(?<=\[')[^']*|(?<=\[")[^"]*|\p{XID_Continue}+/gu;

/** Follows names and literal subscripts, without computing anything. */
function follow(path: string, scope: Scope): Value | undefined {
  const [root, ...steps] = path.match(PATH_STEP)!;
  let value = scope.lookup(root);
  for (const step of steps) {
    if (value?.kind === 'object') value = value.member(step);
    else if (value?.kind === 'sequence') value = value.items[Number(step)];
  }
  return value;
}

type Group = readonly [Completion['type'], Iterable<string>];

function groupsAfter(before: string, scope: Scope): Group[] {
  const builtins: Group[] = [
    ['function', FUNCTIONS.keys()],
    ['value', CONSTANTS.keys()],
  ];
  if (!before.endsWith('.')) return [['variable', scope.names()], ['function', RELATIVES.keys()], ...builtins];
  const path = PATH.exec(before.slice(-LOOK_BACK, -1))?.[0];
  if (path && isModule(path, scope)) return builtins;
  const owner = path ? follow(path, scope) : undefined;
  if (owner?.kind === 'object') return [['property', owner.names()]];
  // What a call or a slice gives is nearly always a tensor.
  const isTensor = path ? owner?.kind === 'tensor' : /[)\]](\.T)?\.$/.test(before);
  if (!isTensor) return [];
  return [
    ['property', ATTRIBUTES.keys()],
    ['method', FUNCTIONS.keys()],
  ];
}

/** The names that could continue `text` at offset `cursor`. It reads no tensor, and accepts unfinished text. */
export function complete(text: string, cursor: number, scope: Scope): Completion[] {
  const typed = text.slice(0, cursor);
  const prefix = PARTIAL_NAME.exec(typed.slice(-LOOK_BACK))![0];
  const start = typed.length - prefix.length;
  const found = new Map<string, Completion>();
  for (const [type, labels] of groupsAfter(typed.slice(0, start), scope)) {
    for (const label of labels) {
      if (label.startsWith(prefix) && IS_NAME.test(label) && !found.has(label))
        found.set(label, { label, type, start });
    }
  }
  return [...found.values()];
}
