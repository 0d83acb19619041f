"""Usage: keras_steps.py MODEL BATCH SIZE. Trains one of `keras.applications`, and prints the median time of a step."""
import sys
import time

import keras
import numpy as np

keras.utils.set_random_seed(0)
batch, size = map(int, sys.argv[2:])
net = getattr(keras.applications, sys.argv[1])(weights=None, classes=10, input_shape=(size, size, 3))
net.compile(keras.optimizers.SGD(1e-4, 0.9), "sparse_categorical_crossentropy")
random = np.random.default_rng(0)
times = []
clock = keras.callbacks.LambdaCallback(on_train_batch_begin=lambda batch, logs: times.append(time.perf_counter()))
net.fit(random.normal(size=(20 * batch, size, size, 3)), random.integers(0, 10, 20 * batch), batch, verbose=0, callbacks=[clock])
print("step_ms", np.median(np.diff(times[5:])) * 1000, flush=True)
