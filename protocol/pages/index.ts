/** The envelope of the messages between any page and the extension. Each page's `protocol.ts` says what goes in it. */

/** Gives each kind of request its arguments and its reply. */
export type RequestTable<Requests> = { [Kind in keyof Requests]: { arguments: unknown; reply: unknown } };

/** Any one request of the table, as a union that `kind` tells apart. */
export type RequestOf<Requests extends RequestTable<Requests>> = {
  [Kind in keyof Requests]: { readonly kind: Kind; readonly arguments: Requests[Kind]['arguments'] };
}[keyof Requests];

export type FromPage<Request = { readonly kind: string; readonly arguments: unknown }> =
  { readonly type: 'ready' } | { readonly type: 'request'; readonly id: number; readonly request: Request };

export type ToPage<State> =
  | { readonly type: 'state'; readonly state: State }
  | { readonly type: 'reply'; readonly id: number; readonly body: unknown }
  | { readonly type: 'failure'; readonly id: number; readonly message: string };
