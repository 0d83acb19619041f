export { literalText, typeText } from '../../analyzer/outline/labels';
