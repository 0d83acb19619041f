/**
 * Stops that leave the keyboard where it is. VS Code moves it to the source at every stop, unless the event has
 * `preserveFocusHint`, and then it shows no frame at all. So the adapter sets that hint, and the extension shows the frame.
 */
import type { DebugProtocol } from '@vscode/debugprotocol';

declare module '.' {
  interface CustomRequests {
    /** Sends the stop that holds again, as a quiet one. Its frames stay valid. */
    'graphstep/repeatQuietly': { arguments: undefined; body: undefined };
    /** Has the client ask for the values of the stop again, with an `invalidated` event. */
    'graphstep/repeatValues': { arguments: undefined; body: undefined };
    /** Ends a quiet stop. With `isShown` false, an ordinary `stopped` event follows for it. */
    'graphstep/endQuietStop': { arguments: { readonly isShown: boolean }; body: undefined };
  }

  interface CustomEvents {
    /** Sent to VS Code once it has the frames of a stop that no stepping command caused. */
    'graphstep/quietStop': { readonly source?: DebugProtocol.Source; readonly isExplained: boolean };
  }
}
