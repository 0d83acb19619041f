/** Answers the graph page's questions about a graph's structure. */
import type { OutlineRequests } from '../../protocol/pages/graph';
import type { RequestOf } from '../../protocol/pages';
import { UserError } from '../common/errors';
import { groupContents } from './contents';
import { nodeDetails } from './details';
import { neighbourhood } from './neighbourhood';
import { nodesAt, search } from './search';
import type { Subject } from './subject';

export { nodeOf, outlinesOf } from './outline';
export type { Subject } from './subject';
export type { Cell } from './wiring';

export function answerOutline(subject: Subject, { kind, arguments: args }: RequestOf<OutlineRequests>): unknown {
  const { outline } = subject;
  switch (kind) {
    case 'group':
      return groupContents(outline, outline.group(args.id));
    case 'neighbourhood':
      return neighbourhood(outline.wiring, outline.node(args.node), args.depth);
    case 'links':
      return args.nodes.map((index) => outline.link(outline.node(index)));
    case 'node':
      return nodeDetails(subject, outline.node(args.node));
    case 'search':
      return search(subject, args.query);
    case 'cursor':
      return nodesAt(subject, args.point);
    default:
      throw new UserError('This is not a request of the graph panel.');
  }
}
