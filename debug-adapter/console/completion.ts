/** What could continue a console line, besides the names of expressions. */
import path from 'node:path';
import type { Step } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { commandNamed, COMMANDS } from './commands';
import { HAS_INF_OR_NAN } from './filter';
import { nameOf, tensorsOf } from './tensors';

const MOST = 500;

function candidates(words: readonly string[], word: string, program: Program, step: Step): string[] {
  const tensors = () => {
    const names = tensorsOf(step).map(nameOf);
    return word ? [...names, ...names.map((name) => name.slice(name.lastIndexOf('/') + 1))] : names;
  };
  if (word.includes('`')) return tensors();
  if (words.length === 0) return COMMANDS.flatMap(({ names }) => names);
  const command = commandNamed(words[0]!);
  if (!command) return [];
  const flags = command.flags ?? [];
  if (word.startsWith('-')) return flags.flatMap(({ names }) => names);
  const takes = flags.find(({ names }) => names.includes(words.at(-1)!))?.takes;
  if (takes) return takes === 'EXPR' ? [HAS_INF_OR_NAN] : [];
  if (command.operand === '[COMMAND]') return COMMANDS.map(({ names }) => names[0]);
  if (command.operand === '[FILE]')
    return program.sources().map(({ recordedPath }) => path.win32.basename(recordedPath));
  return /TENSOR|NODE|TARGET/.test(command.operand ?? '') ? tensors() : [];
}

/** Each label replaces the `length` characters before the cursor. */
export function completeCommand(typed: string, program: Program, step: Step): { label: string; length: number }[] {
  const words = typed.trimStart().split(/\s+/);
  const word = words.pop()!;
  const prefix = word.slice(word.lastIndexOf('`') + 1);
  const labels = new Set(candidates(words, word, program, step).filter((label) => label.startsWith(prefix)));
  return [...labels].slice(0, MOST).map((label) => ({ label, length: prefix.length }));
}
