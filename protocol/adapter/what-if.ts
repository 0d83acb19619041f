/** What what-if adds to the protocol. */
import '.';

declare module '.' {
  interface LaunchAttributes {
    /** The interpreter that runs the framework. By default, `python`. */
    readonly python?: string;
    readonly cwd?: string;
    /** False turns what-if off. The extension sets that in a workspace that is not trusted. */
    readonly whatIf?: boolean;
  }

  interface CustomRequests {
    /** Goes back to the recorded values. A `stopped` event follows if there were others. */
    'graphstep/clearWhatIf': { arguments: undefined; body: undefined };
  }

  interface CustomEvents {
    /** Sent when what-if values appear or go. */
    'graphstep/whatIf': { readonly assignments: readonly string[] };
  }
}
