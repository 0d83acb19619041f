/** Opens a file that holds graphs and no values. */
import path from 'node:path';
import { causeOf, UserError } from '../common/errors';
import { irGraphs, LARGEST_IR_MIB } from '../formats/ir';
import { mindirGraphs } from '../formats/mindir';
import { buildGraph } from '../formats/mindspore/graph/build';
import { parameterClassifier, readDeclarations } from '../formats/mindspore/graph/parameters';
import { decodeGraph } from '../formats/mindspore/graph/proto';
import { StackParser } from '../formats/mindspore/graph/stacks';
import { readWhole, withFile } from '../common/read-file';
import type { Graph } from '../run/graph';

/** An export holds its weights, and a protobuf message is smaller than 2 GiB. */
const LARGEST_EXPORT_MIB = 2047;

function readUpTo(mebibytes: number, file: string): Buffer {
  return withFile(file, (read, size) => {
    if (size > mebibytes * 2 ** 20) throw new Error(`it is larger than ${mebibytes} MiB`);
    return read(0, size);
  });
}

const readExport = (file: string): Graph[] => mindirGraphs(readUpTo(LARGEST_EXPORT_MIB, file));

const readText = (file: string): Graph[] => irGraphs(new TextDecoder().decode(readUpTo(LARGEST_IR_MIB, file)));

/** The graphs of a dump and those of `save_graphs` have one schema, as far as it is read. */
function readProtobuf(file: string): Graph[] {
  const record = decodeGraph(readWhole(file));
  if (!record.nodes && !record.outputs) throw new Error('it holds no MindSpore graph');
  const declarations = readDeclarations(file.replace(/pb$/i, 'ir'), record.parameters?.length ?? 0);
  return [
    buildGraph(
      0,
      record,
      new StackParser(),
      parameterClassifier(declarations, () => true),
    ),
  ];
}

/** By the file's extension. Each gives the main graph first, or throws an error whose message is the cause. */
const READERS: Readonly<Record<string, (file: string) => Graph[]>> = {
  '.mindir': readExport,
  '.pb': readProtobuf,
  '.ir': readText,
  '.dat': readText,
};

export function openGraphs(file: string): Graph[] {
  try {
    const read = READERS[path.extname(file).toLowerCase()];
    if (!read) throw new Error(`its name does not end in ${Object.keys(READERS).join(', ')}`);
    return read(file);
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${causeOf(error)}.`);
  }
}
