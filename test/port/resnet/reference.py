import torch
import torchvision

torch.manual_seed(4)
net = torchvision.models.resnet18(num_classes=10)
criterion = torch.nn.CrossEntropyLoss()
optimizer = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)
loss = criterion(net(torch.randn(4, 3, 64, 64)), torch.randint(10, (4,)))
loss.backward()
optimizer.step()
