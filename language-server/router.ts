/** Passes requests to their handlers, and refuses those that come before `initialize` or after `shutdown`. */
import { type Connection, type Disposable, ErrorCodes, LSPErrorCodes, ResponseError } from 'vscode-languageserver';
import { UserError } from '../analyzer/common/errors';
import type { Requests } from '../protocol/language';

export class Router {
  private readonly handlers: Disposable[] = [];
  private isShutDown = false;

  constructor(private readonly connection: Connection) {
    connection.onRequest((method) => {
      if (this.isShutDown) throw new ResponseError(ErrorCodes.InvalidRequest, 'The server has been shut down.');
      if (this.handlers.length === 0)
        throw new ResponseError(ErrorCodes.ServerNotInitialized, 'Send initialize first.');
      throw new ResponseError(ErrorCodes.MethodNotFound, `Graphstep does not answer ${method}.`);
    });
  }

  /** Keeps a handler of the protocol's own requests until the shutdown. */
  add(handler: Disposable): void {
    this.handlers.push(handler);
  }

  /** Answers one of the server's own requests. The message of a `UserError` reaches the client as it is. */
  handle<Name extends keyof Requests>(
    name: Name,
    answer: (params: Requests[Name]['params']) => Requests[Name]['result'],
  ): void {
    this.add(
      this.connection.onRequest(name, (params: Requests[Name]['params']) => {
        try {
          return answer(params);
        } catch (error) {
          throw error instanceof UserError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
        }
      }),
    );
  }

  shutDown(): void {
    this.isShutDown = true;
    for (const handler of this.handlers) handler.dispose();
  }
}
