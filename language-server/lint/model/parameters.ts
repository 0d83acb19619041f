/** A function's parameters, and what a call gives them. */
import { counted } from '../../../analyzer/common/text';
import { field, type Node } from '../../python/tree';
import type { Arguments, FunctionValue, Value } from './values';

export interface Parameter {
  readonly name: string;
  readonly form: 'plain' | 'rest' | 'keyword' | 'keywords';
  readonly optional: boolean;
  readonly node: Node;
}

export function parametersOf(definition: Node): Parameter[] {
  const parameters: Parameter[] = [];
  let form: Parameter['form'] = 'plain';
  for (const node of field(definition, 'parameters')?.children ?? []) {
    const head = node.type.endsWith('_parameter') ? (node.children[0] ?? node) : node;
    if (head.name) parameters.push({ name: head.name, form, optional: field(node, 'value') !== undefined, node });
    if (head.type.endsWith('splat_pattern')) {
      const splat = head.type === 'list_splat_pattern' ? 'rest' : 'keywords';
      parameters.push({ name: head.children[0]?.name ?? '', form: splat, optional: true, node });
    }
    if (head.type === 'list_splat_pattern' || head.type === 'keyword_separator') form = 'keyword';
  }
  return parameters;
}

export interface Match {
  readonly parameters: readonly Parameter[];
  readonly given: ReadonlyMap<string, Value>;
  /** What is wrong with the call, as the end of a sentence about the function. */
  readonly fault?: string;
}

export function matchArguments(callee: FunctionValue, args: Arguments): Match {
  const parameters = parametersOf(callee.node);
  const plain = parameters.filter(({ form }) => form === 'plain');
  const positional = callee.self ? [callee.self, ...args.positional] : args.positional;
  const given = new Map(args.keywords);
  plain.slice(0, positional.length).forEach(({ name }, i) => given.set(name, positional[i]!));

  const takes = (wanted: Parameter['form']) => parameters.some(({ form }) => form === wanted);
  const stray = [...args.keywords.keys()].find((key) => !parameters.some(({ name }) => name === key));
  const missing = parameters.find(({ name, optional }) => !optional && !given.has(name));
  let fault: string | undefined;
  if (positional.length > plain.length && !takes('rest')) {
    const count = Math.max(0, plain.length - (callee.self ? 1 : 0));
    fault = `takes ${counted(count, 'positional argument')}, but this call gives ${args.positional.length}`;
  } else if (stray !== undefined && !takes('keywords')) fault = `has no parameter \`${stray}\``;
  else if (missing && !args.open) fault = `needs \`${missing.name}\`, which this call does not give`;
  return { parameters, given, fault };
}
