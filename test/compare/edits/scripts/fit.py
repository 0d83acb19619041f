"""A functional Keras model under `fit`."""
import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(1)


def build():
    batch = keras.Input((4,))
    x = layers.Dense(8, activation="tanh")(batch)
    h = layers.BatchNormalization(momentum=0.8, epsilon=1e-3)(x)
    h = layers.LeakyReLU(0.1)(h)
    g = layers.Dense(8, kernel_regularizer=keras.regularizers.L2(0.01))(h)
    g = layers.Subtract()([g, x])
    both = layers.Concatenate()([h, g])
    logits = layers.Dense(3)(both)
    return keras.Model(batch, logits)


net = build()
loss_fn = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)
optimizer = keras.optimizers.Adam(0.01, beta_1=0.8, epsilon=1e-3)
net.compile(optimizer, loss_fn)
data = np.random.RandomState(0).randn(12, 4).astype(np.float32)
print(*net.fit(data, np.eye(3)[data[:, :3].argmax(1)], batch_size=6, shuffle=False, verbose=0).history["loss"])
print(*(np.abs(weight.numpy()).sum() for weight in net.weights))
