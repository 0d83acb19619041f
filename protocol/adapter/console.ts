/** What the console adds to the protocol. */
import '.';

declare module '.' {
  interface CustomRequests {
    /** One line of a terminal: a command, an assignment or an expression. A lone word is a command before a variable. */
    'graphstep/console': { arguments: { readonly line: string }; body: { readonly output: string } };
  }
}
