/** Makes one-line edits to the scripts beside it, as mutation testing does. A seed picks one. */
import fs from 'node:fs';
import path from 'node:path';

export const FRAMEWORKS = { cells: 'mindspore', jit: 'mindspore', tape: 'tensorflow', fit: 'tensorflow' } as const;
export type Script = keyof typeof FRAMEWORKS;

export interface Edit {
  readonly script: Script;
  readonly framework: (typeof FRAMEWORKS)[Script];
  readonly kind: string;
  readonly line: number;
  readonly before: string;
  /** Absent if the line is taken out. With two lines, the second is put in. */
  readonly after?: string;
}

export const textOf = (script: Script): string =>
  fs.readFileSync(path.join('test/compare/edits/scripts', `${script}.py`), 'utf8');

/** The variables that have one shape, and so can stand for each other. */
const ALIKE = ['x', 'h', 'g'];

const OTHERS: Readonly<Record<string, string>> = {
  '.tanh(': '.sin(',
  '.sigmoid(': '.tanh(',
  '"tanh"': '"sigmoid"',
  'Tanh()': 'Sigmoid()',
  'ReLU()': 'Tanh()',
  'Subtract()': 'Add()',
  'softmax(': 'log_softmax(',
  '.maximum(': '.minimum(',
  '.mean(': '.sum(',
  '"mean"': '"sum"',
  ' + ': ' - ',
  ' - ': ' + ',
  ' * ': ' / ',
  ', axis=1)': ', axis=0)',
  ' > 1': ' > 2',
  'depth = 2': 'depth = 3',
  'range(self.depth)': 'range(self.depth - 1)',
  'in self.blocks:': 'in self.blocks[:1]:',
};

const replaced = (text: string, pattern: RegExp, others: (found: RegExpExecArray) => string[]): string[] =>
  [...text.matchAll(pattern)].flatMap((found) =>
    others(found).map((other) => text.slice(0, found.index) + other + text.slice(found.index + found[0].length)),
  );

/** `known` are the variables that the function has so far. */
function rewrites(text: string, known: readonly string[], script: Script): Record<string, (string | undefined)[]> {
  const [, indent = '', target = ''] = /^(\s+)(\w+) = /.exec(text) ?? [];
  const isTensor = ALIKE.includes(target) && script !== 'fit';
  const stop = `${FRAMEWORKS[script] === 'mindspore' ? 'ops' : 'tf'}.stop_gradient`;
  const operand = /(?<![\w.])[xhg]\b(?! =)/g;
  return {
    number: replaced(text, /\b\d+\.\d+\b|\b1e-\d\b/g, ([number]) =>
      [0.5, 1.01].map((factor) => (Number(number) * factor).toPrecision(3)),
    ),
    operator: Object.entries(OTHERS).flatMap(([one, other]) =>
      text.includes(one) && !(text.includes('concat') && one.includes('axis')) ? text.replace(one, other) : [],
    ),
    variable: replaced(text, operand, ([name]) => known.filter((other) => other !== name)),
    swap: replaced(text, /\b([xhg])(, | - )([xhg])\b(?!\.)/g, ([, a, between, b]) => [`${b}${between}${a}`]),
    term: replaced(text, /\b([xhg]) [-+] ([xhg])\b/g, ([, a = '', b = '']) => [a, b]),
    removal: new RegExp(`^\\s+(\\w+) = .*\\b\\1\\b`).test(text) && !text.includes('block(') ? [undefined] : [],
    insertion: isTensor ? [`${text}\n${indent}${target} = ${target} * 1.001`] : [],
    gradient: [
      ...(isTensor ? [`${text}\n${indent}${target} = ${stop}(${target})`] : []),
      ...(script === 'fit' ? [] : replaced(text, operand, ([name]) => [`${stop}(${name})`])),
    ],
  };
}

function editsOf(script: Script): Edit[] {
  let known: string[] = [];
  return textOf(script)
    .split('\n')
    .flatMap((before, i) => {
      const namesIn = (text = ''): string[] => ALIKE.filter((name) => text.split(/\W+/).includes(name));
      if (/^\s*def /.test(before)) known = namesIn(before);
      if (/^\s*(def |print|data|""")/.test(before)) return [];
      const found = Object.entries(rewrites(before, known, script)).flatMap(([kind, afters]) =>
        afters.map((after) => ({ script, framework: FRAMEWORKS[script], kind, line: i + 1, before, after })),
      );
      known = [...new Set([...known, ...namesIn(/^\s+(\w+) = /.exec(before)?.[1])])];
      return found;
    });
}

const ALL = (Object.keys(FRAMEWORKS) as Script[]).flatMap(editsOf);
export const EDIT_COUNT = ALL.length;

/** A prime stride visits every edit once, and mixes the scripts and kinds. */
export const editOf = (seed: number): Edit => ALL[(seed * 7919) % ALL.length]!;

export const editedText = ({ script, line, after }: Edit): string =>
  textOf(script)
    .split('\n')
    .toSpliced(line - 1, 1, ...(after === undefined ? [] : [after]))
    .join('\n');
