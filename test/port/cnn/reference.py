import torch
import torch.nn.functional as F
from torch import nn


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.conv1 = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(width)

    def forward(self, x):
        out = F.relu(self.bn1(self.conv1(x)), inplace=True)
        out = self.bn2(self.conv2(out))
        out += x
        return F.relu(out)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 8, 3, stride=2, padding=1)
        self.norm = nn.BatchNorm2d(8)
        self.blocks = nn.Sequential(Block(8), Block(8))
        self.hidden = nn.Linear(8, 16)
        self.drop = nn.Dropout(0.25)
        self.head = nn.Linear(16, 5)

    def forward(self, x):
        x = F.leaky_relu(self.norm(self.stem(x)), 0.1)
        x = self.blocks(x)
        x = x.mean((2, 3))
        x = torch.tanh(self.hidden(x))
        return self.head(self.drop(x))


torch.manual_seed(0)
net = Net()
optimizer = torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9, weight_decay=5e-4)
data = torch.utils.data.TensorDataset(torch.randn(24, 3, 12, 12), torch.randint(5, (24,)))
for images, labels in torch.utils.data.DataLoader(data, batch_size=8):
    optimizer.zero_grad()
    loss = F.cross_entropy(net(images), labels)
    loss.backward()
    optimizer.step()
    print(loss.item())
