"""keras-hub 0.25.1: a small Llama, with rotary embeddings and grouped-query attention, under `fit`."""
import keras
import numpy as np
from keras_hub.models import LlamaBackbone, LlamaCausalLM

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
backbone = LlamaBackbone(
    vocabulary_size=20, num_layers=2, num_query_heads=4, num_key_value_heads=2, hidden_dim=16, intermediate_dim=24
)
model = LlamaCausalLM(backbone, preprocessor=None)
tokens = rng.integers(1, 20, (4, 7)).astype("i4")
data = {"token_ids": tokens[:, :-1], "padding_mask": np.array([[1] * 6, [1] * 4 + [0] * 2] * 2, "i4")}
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile(keras.optimizers.SGD(0.1), loss, weighted_metrics=None, jit_compile=False)
print(model.fit(data, tokens[:, 1:], batch_size=2, shuffle=False, verbose=0).history)
