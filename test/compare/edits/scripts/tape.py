"""Keras layers of the script's own, trained with a gradient tape."""
import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)


class Block(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.norm = keras.layers.LayerNormalization(epsilon=1e-3)
        self.fc = keras.layers.Dense(8, activation="tanh")
        self.scale = 0.5

    def call(self, x):
        h = self.norm(x)
        h = self.fc(h)
        h = h * self.scale
        return x + h


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.stem = keras.layers.Dense(8)
        self.blocks = [Block(), Block()]
        self.head = keras.layers.Dense(3)

    def call(self, batch):
        x = self.stem(batch)
        for block in self.blocks:
            x = block(x)
        g = tf.sigmoid(x)
        h = tf.nn.softmax(x * 2.0, axis=1)
        h = g - h
        both = tf.concat([x, h], 1)
        return self.head(both)


net = Net()
loss_fn = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)
optimizer = keras.optimizers.SGD(0.05, momentum=0.8)


@tf.function
def train(batch, labels):
    with tf.GradientTape() as tape:
        logits = net(batch)
        loss = loss_fn(labels, logits)
    grads = tape.gradient(loss, net.trainable_variables)
    grads = [None if one is None else one * 0.5 for one in grads]
    optimizer.apply_gradients(zip(grads, net.trainable_variables))
    return loss


data = np.random.RandomState(0).randn(2, 6, 4).astype(np.float32)
net(data[0])
for rows in data:
    print(float(train(rows, np.eye(3, dtype=np.float32)[rows[:, :3].argmax(1)])))
print(*(np.abs(weight.numpy()).sum() for weight in net.weights))
