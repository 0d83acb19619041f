import type { DebugProtocol } from '@vscode/debugprotocol';
import type { LaunchAttributes } from '../../protocol/adapter';
import { GraphstepSession } from '../session';
import { PathMap } from './path-map';

/** A session whose editor may be on another machine, with its own copy of the sources. */
export class MappedSession extends GraphstepSession {
  private readonly paths = new PathMap();

  override sendEvent(event: DebugProtocol.Event): void {
    super.sendEvent({ ...event, body: this.paths.toEditor<unknown>(event.body) });
  }

  override sendResponse(response: DebugProtocol.Response): void {
    super.sendResponse({ ...response, body: this.paths.toEditor<unknown>(response.body) });
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    super.dispatchRequest({ ...request, arguments: this.translate(request.command, request.arguments) });
  }

  private translate(command: string, args?: unknown): unknown {
    if (command === 'launch' || command === 'attach') return this.paths.adopt(args ?? {});
    const again = command === 'restart' && (args as { arguments?: LaunchAttributes } | undefined)?.arguments;
    return again ? { arguments: this.paths.adopt(again) } : this.paths.toAdapter(args);
  }
}
