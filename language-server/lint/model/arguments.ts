/** What a call gives a function's parameters, and whether that fits them. */
import { counted } from '../../../analyzer/common/text';
import { bindArguments, type ParameterNode, parametersOf } from '../../../analyzer/python/parameters';
import type { Arguments, FunctionValue, Value } from './values';

export interface Match {
  readonly parameters: readonly ParameterNode[];
  readonly given: ReadonlyMap<string, Value>;
  /** What is wrong with the call, as the end of a sentence about the function. */
  readonly fault?: string;
}

export function matchArguments(callee: FunctionValue, args: Arguments): Match {
  const parameters = parametersOf(callee.node);
  const positional = callee.self ? [callee.self, ...args.positional] : args.positional;
  const { named: given, rest, otherKeywords } = bindArguments(parameters, positional, args.keywords);
  const takes = (wanted: ParameterNode['form']) => parameters.some(({ form }) => form === wanted);
  const [stray] = otherKeywords.keys();
  const missing = parameters.find(({ name, optional }) => !optional && !given.has(name));
  let fault: string | undefined;
  if (rest.length > 0 && !takes('rest')) {
    const count = Math.max(0, args.positional.length - rest.length);
    fault = `takes ${counted(count, 'positional argument')}, but this call gives ${args.positional.length}`;
  } else if (stray !== undefined && !takes('keywords')) fault = `has no parameter \`${stray}\``;
  else if (missing && !args.open) fault = `needs \`${missing.name}\`, which this call does not give`;
  return { parameters, given, fault };
}
