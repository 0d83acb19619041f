import torch
from torch import nn


class Mlp(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(8)
        self.up = nn.Linear(8, 16)
        self.act = nn.GELU()
        self.down = nn.Linear(16, 1)

    def forward(self, x):
        h = self.up(self.norm(x))
        return self.down(self.act(h))


net = Mlp()
optimizer = torch.optim.SGD(net.parameters(), 0.1)
for _ in range(3):
    loss = nn.functional.mse_loss(net(torch.randn(16, 8)), torch.randn(16, 1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
