"""A recipe for a PyTorch network: tdcheck check examples/libraries/check_pytorch.py

The checker sees the network's parameters as one vector. `value=` tells it what they mean.
"""

import torch
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

import tdcheck

network = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1)).double()
N_WEIGHTS = len(parameters_to_vector(network.parameters()))


def value(w, x):
    vector_to_parameters(torch.tensor(w), network.parameters())
    return network(torch.tensor(x)).item()


@tdcheck.candidate("td0", value=value, n_inputs=3, n_weights=N_WEIGHTS)
def mlp_td0(w, x, reward, x_next, terminated, truncated, alpha, gamma, detach=True):
    vector_to_parameters(torch.tensor(w), network.parameters())
    target = reward + gamma * (not terminated) * network(torch.tensor(x_next))
    error = (target.detach() if detach else target) - network(torch.tensor(x))
    network.zero_grad()
    (error**2 / 2).backward()
    torch.optim.SGD(network.parameters(), lr=alpha).step()
    return parameters_to_vector(network.parameters())


@tdcheck.candidate(
    "td0",
    value=value,
    n_inputs=3,
    n_weights=N_WEIGHTS,
    expected_failures={"target-gradient": "the target is not detached, on purpose"},
)
def mlp_td0_without_detach(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    return mlp_td0(w, x, reward, x_next, terminated, truncated, alpha, gamma, detach=False)
