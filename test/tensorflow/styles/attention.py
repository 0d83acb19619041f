"""A transformer block that returns its attention scores."""
import numpy as np

import keras
from keras import layers, ops
keras.utils.set_random_seed(0)
class Embed(layers.Layer):
    def __init__(self):
        super().__init__()
        self.tok = layers.Embedding(11, 8)
        self.pos = layers.Embedding(5, 8)
    def call(self, x):
        n = ops.shape(x)[-1]
        positions = ops.arange(0, n, 1)
        positions = self.pos(positions)
        x = self.tok(x)
        return x + positions
class Block(layers.Layer):
    def __init__(self):
        super().__init__()
        self.att = layers.MultiHeadAttention(num_heads=2, key_dim=4)
        self.ffn = keras.Sequential([layers.Dense(12, activation="gelu"), layers.Dense(8)])
        self.norm1 = layers.LayerNormalization(epsilon=1e-6)
        self.norm2 = layers.LayerNormalization(epsilon=1e-6)
        self.drop1 = layers.Dropout(0.1)
        self.drop2 = layers.Dropout(0.1)
    def call(self, inputs, training=False):
        attended, scores = self.att(inputs, inputs, use_causal_mask=True, return_attention_scores=True)
        attended = self.drop1(attended, training=training)
        mid = self.norm1(inputs + attended)
        wide = self.ffn(mid)
        wide = self.drop2(wide, training=training)
        out = self.norm2(mid + wide)
        return out
class Classifier(keras.Model):
    def __init__(self):
        super().__init__()
        self.embed = Embed()
        self.blocks = [Block(), Block()]
        self.pool = layers.GlobalAveragePooling1D()
        self.head = layers.Dense(3, activation="softmax")
    def call(self, tokens, training=False):
        h = self.embed(tokens)
        for block in self.blocks:
            h = block(h, training=training)
        pooled = self.pool(h)
        probs = self.head(pooled)
        return probs
def my_loss(y_true, y_pred):
    hot = ops.one_hot(ops.cast(y_true, "int32"), 3)
    logp = ops.log(y_pred + 1e-7)
    each = -ops.sum(hot * logp, axis=-1)
    return each
model = Classifier()
x, y = np.random.randint(1, 11, (8, 5)), np.random.randint(0, 3, 8)
model.compile("sgd", my_loss)
model.fit(x, y, batch_size=4, shuffle=False, verbose=2)
