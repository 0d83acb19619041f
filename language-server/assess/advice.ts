/** What to write where MindSpore does a thing in another way, so that no call takes the place of PyTorch's. */
export interface Advice {
  /** It takes the place of those in the tables. */
  readonly counterpart?: string;
  readonly text: string;
}

const GRADIENTS: Advice = {
  counterpart: 'mindspore.value_and_grad',
  text: 'Put the forward pass into a function that returns the loss. `loss, grads = mindspore.value_and_grad(forward, None, optimizer.parameters)(x, y)` then gives the gradients.',
};
const NO_ZEROING: Advice = { text: 'Delete it. Each call gives fresh gradients, and nothing adds them up.' };
const DEVICE: Advice = {
  counterpart: 'mindspore.set_device',
  text: 'Delete moves between devices, and call `mindspore.set_device` once, before anything is computed.',
};
const SCALER: Advice = {
  counterpart: 'mindspore.amp.DynamicLossScaler',
  text: '`scale` the loss, `unscale` the gradients, update only if `mindspore.amp.all_finite(grads)`, and pass that to `adjust`.',
};
const AUTOCAST: Advice = {
  counterpart: 'mindspore.amp.auto_mixed_precision',
  text: "Convert the network once, as with `net = mindspore.amp.auto_mixed_precision(net, 'O2')`.",
};

const ADVICE: Readonly<Record<string, Advice>> = {
  'torch.nn.Module.eval': { counterpart: 'mindspore.nn.Cell.set_train', text: 'Write `model.set_train(False)`.' },
  'torch.nn.Module.train': {
    counterpart: 'mindspore.nn.Cell.set_train',
    text: 'Write `model.set_train()`. A new cell is in evaluation mode, so it cannot be left out.',
  },
  'torch.nn.Module.register_buffer': {
    counterpart: 'mindspore.Parameter',
    text: "Write `self.mask = mindspore.Parameter(tensor, name='mask', requires_grad=False)`. It is saved in checkpoints, and is not trained.",
  },
  'torch.nn.Module.register_parameter': {
    counterpart: 'mindspore.Parameter',
    text: 'Assign a `mindspore.Parameter` to an attribute of the cell.',
  },
  'torch.nn.Module.parameters': {
    counterpart: 'mindspore.nn.Cell.trainable_params',
    text: "`get_parameters()` also gives what is not trained, such as BatchNorm's statistics.",
  },
  'torch.Tensor.backward': GRADIENTS,
  'torch.autograd.backward': GRADIENTS,
  'torch.optim.Optimizer.zero_grad': NO_ZEROING,
  'torch.nn.Module.zero_grad': NO_ZEROING,
  'torch.optim.Optimizer.step': {
    counterpart: 'mindspore.nn.Optimizer',
    text: 'Call the optimizer with the gradients: `optimizer(grads)`.',
  },
  'torch.nn.utils.clip_grad_norm_': {
    counterpart: 'mindspore.ops.clip_by_norm',
    text: 'It takes the gradients and returns new ones: `grads = ops.clip_by_norm(grads, max_norm)`.',
  },
  'torch.autograd.no_grad': {
    counterpart: 'mindspore.ops.stop_gradient',
    text: 'Around an evaluation, delete it: only `value_and_grad` and `grad` take gradients. Under those, wrap the value in `ops.stop_gradient`.',
  },
  'torch.Tensor.detach': { counterpart: 'mindspore.ops.stop_gradient', text: 'Write `ops.stop_gradient(x)`.' },
  'torch.Tensor.to': {
    counterpart: 'mindspore.Tensor.astype',
    text: `For a type, write \`x.astype(dtype)\`. ${DEVICE.text}`,
  },
  'torch.device': DEVICE,
  'torch.Tensor.cpu': DEVICE,
  'torch.Tensor.cuda': DEVICE,
  'torch.nn.Module.cpu': DEVICE,
  'torch.nn.Module.cuda': DEVICE,
  'torch.nn.Module.to': DEVICE,
  'torch.cuda.set_device': DEVICE,
  'torch.cuda.amp.GradScaler': SCALER,
  'torch.amp.GradScaler': SCALER,
  'torch.cuda.amp.autocast': AUTOCAST,
  'torch.amp.autocast': AUTOCAST,
  'torch.autocast': AUTOCAST,
  'torch.compile': {
    counterpart: 'mindspore.jit',
    text: 'Decorate the training step, or `construct`, with `@mindspore.jit`.',
  },
  'torch.save': {
    counterpart: 'mindspore.save_checkpoint',
    text: 'It takes the cell, and writes a `.ckpt` file that PyTorch cannot read.',
  },
  'torch.load': {
    counterpart: 'mindspore.load_checkpoint',
    text: "It cannot read PyTorch's files. Save the weights as safetensors, and load them with `format='safetensors'`.",
  },
};

export const ADVISED: ReadonlyMap<string, Advice> = new Map(Object.entries(ADVICE));

/** The methods of a scaler have its advice. */
export const adviceOn = (api: string): Advice | undefined => ADVISED.get(api.replace(/(?<=GradScaler)\.\w+$/, ''));
