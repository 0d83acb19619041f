"""BatchNormalization, dropout, a counter and Adam. Grappler is off, because it would fuse operators in a plain run alone."""
import keras
import numpy as np
import tensorflow as tf
from keras import layers

tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
keras.utils.set_random_seed(0)


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.dropout = layers.Conv1D(4, 3, activation="relu"), layers.BatchNormalization(), layers.Dropout(0.3)
        self.gru, self.head = layers.GRU(3), layers.Dense(1)
        self.calls = self.add_weight(shape=(), initializer="zeros", trainable=False)

    def call(self, x, training=False):
        if training:
            self.calls.assign_add(1.0)
        hidden = self.dropout(self.norm(self.conv(x), training=training), training=training)
        return self.head(self.gru(hidden))


model = Net()
model.compile("adam", "mse")
x, y = np.random.rand(12, 6, 2).astype("f"), np.random.rand(12, 1).astype("f")
print(model.fit(x, y, batch_size=4, epochs=2, verbose=0).history)
print("calls", model.calls.numpy())
