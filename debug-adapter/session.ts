import { DebugSession, Response } from '@vscode/debugadapter';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { Client } from './client';
import { explain } from './errors';
import { withoutLinks } from './protocol';
import { Router } from './router';

/** Failures of these are shown in place by the client, or not at all, and need no notification besides. */
const ANSWERED_IN_PLACE = /^(evaluate|completions|variables|scopes|stackTrace|source|graphstep\/.*)$/;

/** The wire: requests in, responses and events out. Whatever a request throws becomes its failed response. */
export class GraphstepSession extends DebugSession {
  private readonly router: Router;

  /** The checkboxes are listed before any launch, so a client that knows of one to leave out says so here. */
  constructor(withoutFilters: readonly string[] = []) {
    super();
    this.router = new Router(new Client((event) => this.sendEvent(event)), () => this.shutdown(), withoutFilters);
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    const response: DebugProtocol.Response = new Response(request);
    this.router.handle(request.command, request.arguments).then(
      (body) => this.sendResponse({ ...response, body }),
      (error: unknown) => {
        const message = explain(error);
        // The message travels as a variable, because braces in a format would be taken for placeholders.
        const details = { id: 1, format: '{_message}', variables: { _message: withoutLinks(message) } };
        this.sendErrorResponse(response, { ...details, showUser: !ANSWERED_IN_PLACE.test(request.command) });
      },
    );
  }
}
