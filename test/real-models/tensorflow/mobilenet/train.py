"""keras.applications: MobileNetV2 under a new head, built with the functional interface."""
import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
images, labels = rng.uniform(0, 255, (8, 32, 32, 3)).astype("f4"), rng.integers(0, 3, 8)


def gated(x, units):
    gate = layers.Dense(units, activation="sigmoid")(x)
    x = layers.Dense(units)(x) * gate
    return x


base = keras.applications.MobileNetV2((32, 32, 3), alpha=0.35, include_top=False, weights=None, pooling="avg")
inputs = keras.Input((32, 32, 3))
scaled = layers.Rescaling(1 / 127.5, -1)(inputs)
features = base(scaled)
hidden = gated(features, 6)
logits = layers.Dense(3)(hidden)
model = keras.Model(inputs, logits)
model.compile(keras.optimizers.SGD(1e-4), keras.losses.SparseCategoricalCrossentropy(from_logits=True))

if __name__ == "__main__":
    print(model.fit(images, labels, batch_size=4, shuffle=False, verbose=0).history)
