"""`write FOLDER STEPS` logs ten scalars a step with TensorFlow. `read FOLDER` prints the milliseconds that TensorBoard's
Python reader takes, and `server` where its Rust reader is."""

import sys
import time

if sys.argv[1] == "write":
    import tensorflow as tf

    writer = tf.summary.create_file_writer(sys.argv[2], max_queue=10_000)

    @tf.function
    def log(steps: tf.Tensor) -> None:
        with writer.as_default():
            for step in tf.range(steps):
                for layer in range(10):
                    tf.summary.scalar(f"layer_{layer}/norm", tf.random.normal([]), step)

    log(tf.constant(int(sys.argv[3]), tf.int64))
    writer.close()
elif sys.argv[1] == "read":
    # With TensorFlow loaded, it frames the records in C++.
    import tensorflow as tf
    from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

    start = time.perf_counter()
    EventAccumulator(sys.argv[2], size_guidance={"tensors": 0}).Reload()
    print(1000 * (time.perf_counter() - start))
else:
    import tensorboard_data_server

    print(tensorboard_data_server.server_binary())
