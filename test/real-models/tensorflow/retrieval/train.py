"""tensorflow-recommenders 0.7.7: two towers and a cross layer, trained by the library's own `train_step`."""
import os

os.environ["TF_USE_LEGACY_KERAS"] = "1"
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
import tensorflow_recommenders as tfrs  # noqa: E402

tf.keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)


class Towers(tfrs.Model):
    def __init__(self):
        super().__init__()
        self.users = tf.keras.layers.Embedding(10, 4)
        self.items = tf.keras.layers.Embedding(12, 4)
        self.cross = tfrs.layers.dcn.Cross(projection_dim=2)
        self.task = tfrs.tasks.Retrieval(temperature=0.5, remove_accidental_hits=True)

    def compute_loss(self, batch, training=False):
        queries = self.cross(self.users(batch["user"]))
        candidates = self.items(batch["item"])
        return self.task(queries, candidates, candidate_ids=batch["item"], compute_metrics=False)


model = Towers()
model.compile(tf.keras.optimizers.Adagrad(0.1))
data = {"user": rng.integers(0, 10, 8), "item": rng.integers(0, 12, 8)}
print(model.fit(tf.data.Dataset.from_tensor_slices(data).batch(4), verbose=0).history)
