/** What the console adds to the protocol. */
import '../protocol';

declare module '../protocol' {
  interface CustomRequests {
    /** One line of a terminal: a command, an assignment or an expression. A lone word is a command before a variable. */
    'graphstep/console': { arguments: { readonly line: string }; body: { readonly output: string } };
  }
}
