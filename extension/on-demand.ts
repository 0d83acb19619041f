/** Any Python file activates the extension, so these are loaded at their first use. They make one file of the bundle. */
export { BaselinePane } from './compare/baseline-pane';
export { exportReport } from './compare/report';
export { compareRuns } from './compare/runs';
export { checkPort, compareWithEager } from './compare/scripts';
export { recordAgain } from './edits/record-again';
export { languageCommands } from './language/commands';
export { GraphEditor } from './panel/graph-editor';
export { debugEagerly } from './record/eager';
export { showPython } from './record/which-python';
export { StepReplayer } from './runs/replay-step';
export { addLineWatchpoint, addNodeWatchpoint, addRunWatchpoint } from './watch/add';
