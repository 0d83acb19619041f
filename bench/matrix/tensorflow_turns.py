"""Runs a loop of TURNS turns. DUMP names the folder of a dump made by hand."""
import os

import tensorflow as tf

if "DUMP" in os.environ:
    tf.debugging.experimental.enable_dump_debug_info(os.environ["DUMP"], "FULL_TENSOR", circular_buffer_size=-1)
turns = int(os.environ["TURNS"])


@tf.function
def step(start: tf.Tensor) -> tf.Tensor:
    x = start + 1.0
    for _ in tf.range(turns):
        x = tf.tanh(x * 1.02)  # stop
    return x


for _ in range(2):
    print(step(tf.constant([1.0, 0.0])))
