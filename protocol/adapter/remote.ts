/** What an adapter on another machine adds to the protocol. */
import '.';

declare module '.' {
  interface LaunchAttributes {
    /** The command that starts `graphstep dap` on another machine, such as `["ssh", "node1", "graphstep", "dap"]`. */
    readonly adapterCommand?: readonly string[];
  }
}
