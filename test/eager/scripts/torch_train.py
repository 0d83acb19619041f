"""It prints what PyTorch itself says of its values, as JSON. With `nan`, a gradient breaks in step 2."""
import json
import sys

import torch
import torch.nn.functional as F
from torch import nn

PASSWORD = "not for a recording"


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 4, 3, padding=1)
        self.bn = nn.BatchNorm2d(4)
        self.fc = nn.Linear(4, 3)

    def forward(self, x):
        h = self.bn(self.conv(x))
        g = F.relu(h, inplace=True)
        g = g.mean((2, 3))
        z = torch.zeros_like(g)
        z[:, :2] = g[:, :2]
        g.retain_grad()
        self.seen = {"h": h, "g": g, "z": z}
        return self.fc(z + g)


torch.manual_seed(0)
net = Net()
optimizer = torch.optim.Adam(net.parameters(), 0.01)
for i in range(8):
    x = torch.randn(5, 3, 6, 6) / 2
    out = net(x)
    size = out.abs().sum() * (0.0 if i == 2 and "nan" in sys.argv else 1e-3)
    loss = F.cross_entropy(out, torch.randint(3, (5,))) + size.sqrt()
    optimizer.zero_grad()
    loss.backward()
    values = {**net.seen, "grad(g)": net.seen["g"].grad, "self.fc.weight": net.fc.weight, "grad(self.fc.weight)": net.fc.weight.grad}
    print(json.dumps({name: value.abs().sum().item() for name, value in values.items()}).replace("NaN", "null"))
    optimizer.step()
