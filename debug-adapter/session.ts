import { DebugSession, Response } from '@vscode/debugadapter';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { Client } from './client';
import { Cancelled, explain } from './errors';
import { withoutLinks } from '../protocol/adapter';
import { Router } from './router';

/** Failures of these are shown in place by the client, or not at all, and need no notification besides. */
const ANSWERED_IN_PLACE = /^(evaluate|completions|variables|scopes|stackTrace|source|cancel|graphstep\/.*)$/;

function failure(command: string, error: unknown): Partial<DebugProtocol.ErrorResponse> {
  const message = withoutLinks(explain(error));
  const isCancelled = error instanceof Cancelled;
  const showUser = !isCancelled && !ANSWERED_IN_PLACE.test(command);
  return {
    success: false,
    message: isCancelled ? 'cancelled' : message,
    // In the format, its braces would be placeholders. Under a name that starts with `_`, it could go to telemetry.
    body: { error: { id: 1, format: '{message}', variables: { message }, showUser } },
  };
}

/** The wire: requests in, responses and events out. Whatever a request throws becomes its failed response. */
export class GraphstepSession extends DebugSession {
  private readonly router: Router;
  /** The requests that have no response yet, by their `seq`. */
  private readonly pending = new Map<number, AbortController>();

  /** The checkboxes are listed before any launch, so a client that knows of one to leave out says so here. */
  constructor(withoutFilters: readonly string[] = []) {
    super();
    this.router = new Router(new Client((event) => this.sendEvent(event)), () => this.shutdown(), withoutFilters);
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    const { seq, command } = request;
    const { requestId } = (command === 'cancel' ? (request.arguments ?? {}) : {}) as DebugProtocol.CancelArguments;
    if (requestId !== undefined) this.pending.get(requestId)?.abort();
    const controller = new AbortController();
    this.pending.set(seq, controller);
    const respond = (outcome: Partial<DebugProtocol.Response>): void => {
      this.pending.delete(seq);
      this.sendResponse({ ...new Response(request), ...outcome });
    };
    this.router.handle(command, request.arguments, controller.signal).then(
      (body) => respond({ body }),
      (error: unknown) => respond(failure(command, error)),
    );
  }
}
