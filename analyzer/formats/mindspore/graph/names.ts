/** What the names of nodes, scopes and parameters tell. */
import type { GraphNode } from '../../../run/graph';

type Scope = Pick<GraphNode, 'scope' | 'expandedFrom' | 'gradientOf'>;

const NOT_A_CELL = /^(Default|Gradients|recompute_Default|recompute_Gradients|)$/;
const GRADIENT = /^(?:Grad_(\w+)|grad([A-Z]\w*)(?:-expand|-meta)?)$/;

/** Reads a scope such as `Gradients/Default/fc-Dense/Grad_MatMul` or `Expand/_SumExt`. */
export function parseScope(text: string): Scope {
  const segments = text.split('/');
  const expansion = segments.indexOf('Expand');
  const scope: GraphNode['scope'][number][] = [];
  let gradientOf: string | undefined;
  for (const segment of expansion < 0 ? segments : segments.slice(0, expansion)) {
    const gradient = GRADIENT.exec(segment);
    const dash = segment.lastIndexOf('-');
    if (gradient) gradientOf = gradient[1] ?? gradient[2];
    else if (dash > 0) scope.push({ name: segment.slice(0, dash), className: segment.slice(dash + 1) });
    else if (!NOT_A_CELL.test(segment)) scope.push({ name: segment });
  }
  return { scope, gradientOf, expandedFrom: expansion < 0 ? undefined : segments[expansion + 1]?.replace(/^_/, '') };
}

const CARRY_MARK = /^[фΦ▸]+/;
const ANONYMOUS = /^(\[?Parameter\]?_?\d+|\[?CNode\]?_?\d+|_\d+|equiv_\d+_.*)$/;

export const withoutMarks = (name: string): string => name.replace(CARRY_MARK, '');

/** Whether the compiler named the parameter after a variable that branches or turns of a loop assign. */
export const isMergedVariable = (name: string): boolean => /^▸*[фΦ]/.test(name);

/** Whether the name is one that the compiler gives to the parameters of sub-graphs. */
export const isGeneratedName = (name: string): boolean => CARRY_MARK.test(name) || ANONYMOUS.test(name);

/** The argument position or Python variable that a parameter's name gives. */
export function parseParameterName(name: string): Pick<GraphNode, 'position' | 'variable'> {
  const position = /^(?:inputs|args|arg)_?(\d+)$/.exec(name)?.[1];
  if (position !== undefined) return { position: Number(position) };
  const variable = withoutMarks(name);
  return /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(variable) && !ANONYMOUS.test(variable) ? { variable } : {};
}

/** A node's or parameter's name as newer versions spell it in file names. */
export const encodeName = (name: string): string => name.replace(/[/\\. ]/g, '_');

/** Splits `Default_Add-op3` into the stem that siblings share and the number that tells them apart. */
export function splitNumber(name: string): { stem: string; number?: number } {
  const match = /-op(\d+)$/.exec(name);
  return match ? { stem: name.slice(0, match.index), number: Number(match[1]) } : { stem: name };
}
