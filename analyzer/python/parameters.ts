/** A function's parameters, and what a call gives them. */
import { field, type Node } from './tree';

export interface ParameterName {
  readonly name: string;
  /** `rest` is `*args`, `keyword` follows a star, and `keywords` is `**kwargs`. */
  readonly form: 'plain' | 'rest' | 'keyword' | 'keywords';
}

export interface ParameterNode extends ParameterName {
  readonly optional: boolean;
  readonly node: Node;
  /** The part without the annotation and the default. */
  readonly head: Node;
}

export function parametersOf(definition: Node): ParameterNode[] {
  const parameters: ParameterNode[] = [];
  let form: ParameterName['form'] = 'plain';
  for (const node of field(definition, 'parameters')?.children ?? []) {
    const head = node.type.endsWith('_parameter') ? (node.children[0] ?? node) : node;
    if (head.name) parameters.push({ name: head.name, form, optional: field(node, 'value') !== undefined, node, head });
    if (head.type.endsWith('splat_pattern')) {
      const splat = head.type === 'list_splat_pattern' ? 'rest' : 'keywords';
      parameters.push({ name: head.children[0]?.name ?? '', form: splat, optional: true, node, head });
    }
    if (head.type === 'list_splat_pattern' || head.type === 'keyword_separator') form = 'keyword';
  }
  return parameters;
}

/** Gives the arguments of the named parameters, and those that are left for `*args` and `**kwargs`. */
export function bindArguments<Value>(
  parameters: readonly ParameterName[],
  positional: readonly Value[],
  keywords: ReadonlyMap<string, Value>,
): { named: Map<string, Value>; rest: Value[]; otherKeywords: Map<string, Value> } {
  const [named, rest, otherKeywords] = [new Map<string, Value>(), [...positional], new Map(keywords)];
  for (const { name, form } of parameters) {
    if (form === 'rest' || form === 'keywords') continue;
    const value = (form === 'plain' ? rest.shift() : undefined) ?? keywords.get(name);
    if (value !== undefined) named.set(name, value);
    otherKeywords.delete(name);
  }
  return { named, rest, otherKeywords };
}
