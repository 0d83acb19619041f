/** Which class of the framework a value has, as far as its making shows. That decides what its methods are. */
import { isListed } from './mapping';

const TENSOR = 'torch.Tensor';
const MODULE = 'torch.nn.Module';
const OPTIMIZER = 'torch.optim.Optimizer';
const MODEL = 'tf.keras.Model';
const DATASET = 'tf.data.Dataset';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Methods that the tables lack, or that must be told from the attributes which a subclass adds. */
const METHODS = new Map([
  [
    TENSOR,
    words('backward detach cpu requires_grad_ add_ sub_ mul_ div_ zero_ fill_ copy_ clamp_ masked_fill_ type_as'),
  ],
  [
    MODULE,
    words(`add_module buffers children cuda eval load_state_dict modules named_buffers named_children named_modules
      named_parameters parameters register_buffer register_forward_hook register_parameter state_dict train`),
  ],
  [OPTIMIZER, words('zero_grad')],
]);

const FAMILIES: readonly [RegExp, string][] = [
  [/^torch\.(nn\.(parameter\.)?Parameter|\w*Tensor|autograd\.variable)$/, TENSOR],
  [/^torch\.nn\.[A-Z]\w*$|^torchvision\.models\.(\w+\.)?[a-z]\w+$/, MODULE],
  [/^torch\.optim\.[A-Z]\w*$/, OPTIMIZER],
  [/^tf\.keras\.(Sequential|models\.load_model)$/, MODEL],
  [/^tf\.data\.(experimental\.)?\w+Dataset$|^tf\.data\.Dataset\.(?!as_|cardinality|reduce|get_)/, DATASET],
];

const GIVES_TENSOR = /^torch\.(nn\.functional\.|Tensor\.|linalg\.|special\.)?[a-z]\w*$/;
/** These give something else, or may give several tensors. */
const NO_TENSOR =
  /\.(item|size|numpy|tolist|dim|ndimension|numel|nelement|stride|type|is_\w+|equal|allclose|load|save|\w*seed|\w*_types?|(cum|a)?(max|min)|median|sort|topk|\w*split|chunk|unbind|unique\w*|meshgrid|svd|qr|eig|slogdet|\w+_mean|where|nonzero|broadcast_tensors)$/;

/** The class whose methods an instance of `api`, or the result of calling it, has. */
export function resultType(api: string): string | undefined {
  const family = FAMILIES.find(([pattern]) => pattern.test(api))?.[1];
  if (family) return family;
  if (/^torch\.(compile|nn\.Module\.(to|cuda|cpu|train|eval|half|float))$/.test(api)) return MODULE;
  if (/\.[A-Z]\w*$/.test(api) && !api.startsWith('tf.raw_ops.')) return api;
  const isKnown = isListed(api) || /\.(detach|cpu|as_tensor)$/.test(api);
  return isKnown && GIVES_TENSOR.test(api) && !NO_TENSOR.test(api) ? TENSOR : undefined;
}

const has = (type: string, method: string): boolean =>
  isListed(`${type}.${method}`) || METHODS.get(type)?.has(method) === true;

/** The API behind a method of a value of this type. A module's other attributes are its own layers. */
export function methodOf(type: string, method: string): string | undefined {
  const isCommon = /^(to|cpu|half|float|zero_grad|apply|append)$/.test(method);
  return type !== MODULE || isCommon || has(type, method) ? `${type}.${method}` : undefined;
}

/** The PyTorch API that a method may be, when nothing tells the type of its value. */
export function likelyMethod(method: string): string | undefined {
  const type = [TENSOR, MODULE, OPTIMIZER].find((candidate) => has(candidate, method));
  return type && `${type}.${method}`;
}
