"""transformers 4.46.3: a small GPT-2 on Keras 2, trained by the library's own `train_step`."""
import numpy as np
import tf_keras
from transformers import GPT2Config, TFGPT2LMHeadModel

tf_keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
config = GPT2Config(vocab_size=20, n_positions=8, n_embd=8, n_layer=2, n_head=2, resid_pdrop=0, embd_pdrop=0, attn_pdrop=0)
model = TFGPT2LMHeadModel(config)
model.build_in_name_scope()
tokens = rng.integers(1, 20, (4, 6)).astype("i4")
model.compile(tf_keras.optimizers.SGD(0.1))
print(model.fit({"input_ids": tokens, "labels": tokens}, batch_size=2, shuffle=False, verbose=0).history)
