import keras
import numpy as np
from keras import layers

keras.utils.set_random_seed(2)
model = keras.Sequential(
    [
        keras.Input((8, 8, 3)),
        layers.Conv2D(6, 3, padding="same"),
        layers.BatchNormalization(),
        layers.ReLU(),
        layers.MaxPooling2D(2),
        layers.DepthwiseConv2D(3, padding="same", activation="sigmoid"),
        layers.Flatten(),
        layers.Dense(12, activation="elu"),
        layers.Dense(12, activation="tanh"),
        layers.Dense(2),
    ]
)
model.compile(keras.optimizers.SGD(0.1), keras.losses.MeanSquaredError())
model.fit(np.random.randn(12, 8, 8, 3), np.random.randn(12, 2), batch_size=4, verbose=0)
