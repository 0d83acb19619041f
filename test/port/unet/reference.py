import torch
import torch.nn.functional as F
from torch import nn


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.enter = nn.Conv2d(1, 4, 3, padding=1)
        self.norm = nn.GroupNorm(2, 4)
        self.low = nn.Conv2d(4, 4, 3, padding=2, dilation=2)
        self.gate = nn.Conv2d(4, 4, 1)
        self.merge = nn.Conv2d(8, 4, 3, padding=1)
        self.leave = nn.Conv2d(4, 1, 1)

    def forward(self, x):
        skip = F.silu(self.norm(self.enter(x)))
        low = self.low(F.avg_pool2d(skip, 2))
        low = low * torch.sigmoid(self.gate(low))
        high = F.interpolate(low, size=(8, 8), mode="bilinear", align_corners=False)
        merged = F.relu(self.merge(torch.cat([skip, high], 1)))
        return self.leave(merged)


torch.manual_seed(3)
net = UNet()
optimizer = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.9, nesterov=True)
for _ in range(3):
    images, masks = torch.randn(2, 1, 8, 8), torch.rand(2, 1, 8, 8).round()
    loss = F.binary_cross_entropy_with_logits(net(images), masks)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
