"""A PyTorch network learns the signed distance to a torus. Its output is drawn from its own memory as it trains."""
import sys

import torch

import heddle

view = heddle.Engine(title="A neural field", serve="--serve" in sys.argv)
device, side = view.backend, 64 if view.backend == "cuda" else 24
torch.manual_seed(1)


def distance_to_torus(p: torch.Tensor) -> torch.Tensor:
    return torch.stack([p[:, [0, 2]].norm(dim=1) - 0.6, p[:, 1]], dim=1).norm(dim=1) - 0.25


layers = [torch.nn.Linear(3, 64), torch.nn.ReLU(), torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1)]
network = torch.nn.Sequential(*layers).to(device)
optimiser = torch.optim.Adam(network.parameters())
axis = torch.linspace(-1, 1, side, device=device)
grid = torch.cartesian_prod(axis, axis, axis).flip(1)  # x is the fastest.
field = torch.zeros(side, side, side, device=device)

view.isosurface(field, level=0, color=(0.8, 0.4, 0.1))
view.slice(field, axis=1, map="coolwarm", low=-0.5, high=0.5, name="distance")
curve = view.plot(0.0, name="log10 of the loss")
rate = view.slider("learning_rate", 0.003, 0.0, 0.02)

for step in range(600):
    samples = torch.rand(2048, 3, device=device) * 2 - 1
    loss = (network(samples)[:, 0] - distance_to_torus(samples)).square().mean()
    optimiser.param_groups[0]["lr"] = rate.value
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    if step % 10 == 9:
        with torch.no_grad():
            field.copy_(network(grid).view_as(field))
        curve.update(loss.log10())
    if not view.step():
        break

print(f"loss {loss.item():.5f}")
view.save_png("neural_field.png")
view.show()
