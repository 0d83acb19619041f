/** Answers the tensor viewer's requests for elements. Nothing here knows of runs or graphs, and nothing is kept. */
import type { ReaderRequest } from '../../protocol/pages/tensor';
import { cellsOf, excerptText, writeExcerpt } from './excerpts';
import { picture } from './picture';
import { find, histogram, summarise } from './scans';
import { parseSlice } from './slice';
import { openFile } from './source';

export async function answer({ kind, arguments: args }: ReaderRequest, signal: AbortSignal): Promise<unknown> {
  switch (kind) {
    case 'file':
      return openFile(args.file);
    case 'slice':
      return parseSlice(args.shape, args.text);
    case 'cell':
    case 'cells':
      return cellsOf(args.region);
    case 'picture':
      return picture(args, signal);
    case 'summary':
      return summarise(args.region, signal);
    case 'histogram':
      return histogram(args, signal);
    case 'find':
      return find(args, signal);
    case 'text':
      return excerptText(args, signal);
    case 'write':
      await writeExcerpt(args, args.file, signal);
      return null;
  }
}
