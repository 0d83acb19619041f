import mindspore as ms
import numpy as np
from mindspore import nn, ops


class SelfAttention(nn.Cell):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.scale = (width // heads) ** -0.5
        self.wq = nn.Dense(width, width)
        self.wk = nn.Dense(width, width)
        self.wv = nn.Dense(width, width)
        self.proj = nn.Dense(width, width)

    def split(self, x):
        return x.reshape(x.shape[0], x.shape[1], self.heads, -1).swapaxes(1, 2)

    def construct(self, x):
        values = self.split(self.wv(x))
        keys = self.split(self.wk(x))
        queries = self.split(self.wq(x)) * self.scale
        scores = ops.matmul(queries, keys.swapaxes(2, 3))
        weights = ops.softmax(scores, axis=-1)
        mixed = ops.matmul(weights, values)
        return self.proj(mixed.swapaxes(1, 2).reshape(x.shape))


class Encoder(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.norm1 = nn.LayerNorm((width,), epsilon=1e-5)
        self.attn = SelfAttention(width, 2)
        self.norm2 = nn.LayerNorm([width], epsilon=1e-5)
        self.fc1 = nn.Dense(width, 2 * width)
        self.act = nn.GELU(approximate=False)
        self.fc2 = nn.Dense(2 * width, width)
        self.drop = nn.Dropout(p=0.1)

    def construct(self, x):
        h = self.norm1(x)
        x = x + self.drop(self.attn(h))
        h = self.norm2(x)
        h = self.fc1(h)
        h = self.act(h)
        h = self.fc2(h)
        return x + h


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(20, 16)
        self.pos = ms.Parameter(ops.zeros((6, 16)), name="pos")
        self.encoders = nn.SequentialCell(Encoder(16), Encoder(16))
        self.classifier = nn.Dense(16, 20)

    def construct(self, ids):
        x = self.embed(ids)
        x = x + self.pos
        x = self.encoders(x)
        return self.classifier(x)


net = Tagger().set_train()
optimizer = nn.Adam(net.trainable_params(), learning_rate=1e-3)


def forward(ids, targets):
    logits = net(ids).reshape(-1, 20)
    return ops.cross_entropy(logits, targets.reshape(-1))


gradients_of = ms.value_and_grad(forward, None, optimizer.parameters)


@ms.jit
def train_step(ids, targets):
    loss, gradients = gradients_of(ids, targets)
    optimizer(gradients)
    return loss


for _ in range(3):
    print(train_step(*(ms.Tensor(np.random.randint(20, size=(4, 6)), ms.int32) for _ in range(2))))
