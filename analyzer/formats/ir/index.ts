export { irGraphs } from './graphs';
export type { IrDefinition, IrFile, IrGraph, IrNode, Span } from './model';
export { describeType, operandsOf, operatorOf, placeOf, stacksOf, typesOf } from './node';
export { isIr, LARGEST_IR_MIB, parseIr } from './parse';
export { FRAMEWORK_FILE } from '../mindspore/graph/stacks';
export { plainSpaces } from './spaces';
