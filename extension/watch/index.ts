import type * as vscode from 'vscode';
import type { ListedHit, NodePointer } from '../../protocol/adapter/watch';
import { registerCommands } from '../editor';
import { activeReplay, request } from '../session';
import { RunChecker } from './check';
import { GO_TO_HIT } from './hits-view';

const load = () => import('../on-demand');

async function runToNode(pointer: NodePointer): Promise<void> {
  const session = activeReplay();
  if (!session) throw new Error('The replay has ended.');
  await request(session, 'graphstep/goToNode', pointer);
}

export function registerWatch(context: vscode.ExtensionContext): void {
  const checker = new RunChecker();
  const commands = {
    'graphstep.addWatchpoint': async (place?: object) => (await load()).addLineWatchpoint(place),
    'graphstep.addRunWatchpoint': async () => (await load()).addRunWatchpoint(),
    'graphstep.watchNode': async (node: { name: string }) => (await load()).addNodeWatchpoint(node),
    'graphstep.runToNode': runToNode,
    'graphstep.checkWholeRun': (dump?: unknown) => checker.check(dump),
    'graphstep.cancelCheck': () => checker.cancel(),
    [GO_TO_HIT]: (hit: ListedHit) => checker.goTo(hit),
  };
  context.subscriptions.push(checker, registerCommands(commands));
}
