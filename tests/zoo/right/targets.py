"""A rollout in, one target for each step out."""

import numpy as np

from tests.zoo.specimen import right


@right("td_target")
def one_step(rewards, values, next_values, terminated, truncated, gamma):
    alive = 1.0 - terminated
    return rewards + gamma * alive * next_values


@right("td_target", batched=True, also={"integer-rewards"})
def one_step_batched(rewards, next_values, terminated, gamma):
    return np.where(terminated, rewards, rewards + gamma * next_values)


@right("td_target", fixed={"gamma": 0.9})
def one_step_in_place(rewards, next_values, terminated):
    rewards[~terminated] += 0.9 * next_values[~terminated]
    return rewards


@right("n_step_return")
def n_step(rewards, values, next_values, terminated, truncated, gamma, n):
    alive = 1.0 - terminated
    done = terminated | truncated
    out = np.zeros(len(rewards))
    for t in range(len(rewards)):
        g = 0.0
        for k in range(t, min(t + n, len(rewards))):
            g += gamma ** (k - t) * rewards[k]
            if done[k]:
                break
        out[t] = g + gamma ** (k - t + 1) * alive[k] * next_values[k]
    return out


@right("n_step_return", batched=True)
def n_step_sweeps_float32(rewards, next_values, terminated, truncated, gamma, n):
    rewards, ahead = np.float32(rewards), np.float32(next_values)
    for _ in range(n):
        out = rewards + gamma * np.where(terminated, 0, ahead)
        ahead[:-1] = np.where(truncated[:-1], ahead[:-1], out[1:])
    return out


@right("lambda_return")
def lambda_return(rewards, values, next_values, terminated, truncated, gamma, lam):
    alive = 1.0 - terminated
    done = terminated | truncated
    out = np.zeros(len(rewards))
    for t in reversed(range(len(rewards))):
        if t == len(rewards) - 1 or done[t]:
            ahead = next_values[t]
        else:
            ahead = (1 - lam) * next_values[t] + lam * out[t + 1]
        out[t] = rewards[t] + gamma * alive[t] * ahead
    return out


@right("lambda_return")
def lambda_return_forward(rewards, next_values, terminated, truncated, gamma, lam):
    """The forward view: a weighted mean of every n-step return."""
    ends = np.flatnonzero(np.append((terminated | truncated)[:-1], True))
    bootstrap = np.where(terminated, 0.0, next_values)
    out = []
    for t in range(len(rewards)):
        span = slice(t, ends[np.searchsorted(ends, t)] + 1)
        k = np.arange(len(rewards[span]))
        returns = np.cumsum(gamma**k * rewards[span]) + gamma ** (k + 1) * bootstrap[span]
        weights = lam**k
        weights[:-1] *= 1 - lam
        out.append(weights @ returns)
    return out


@right("gae")
def gae(rewards, values, next_values, terminated, truncated, gamma, lam):
    alive = 1.0 - terminated
    done = terminated | truncated
    out = np.zeros(len(rewards))
    carry = 0.0
    for t in reversed(range(len(rewards))):
        delta = rewards[t] + gamma * alive[t] * next_values[t] - values[t]
        carry = delta + gamma * lam * (1.0 - done[t]) * carry
        out[t] = carry
    return out


@right("gae", batched=True)
def gae_batched(rewards, values, next_values, terminated, truncated, gamma, lam):
    alive = 1.0 - terminated
    done = terminated | truncated
    out = np.zeros(rewards.shape)
    carry = 0.0
    for t in reversed(range(len(rewards))):
        delta = rewards[t] + gamma * alive[t] * next_values[t] - values[t]
        carry = delta + gamma * lam * (1.0 - done[t]) * carry
        out[t] = carry
    return out


@right("gae", batched=True, rename={"dones": "terminated", "gae_lambda": "lam"})
def gae_ppo_float32(rewards, values, next_values, dones, gamma, gae_lambda):
    """As in most PPO code: one flag, and one extra value after the rollout."""
    values = np.float32(np.concatenate([values, next_values[-1:]]))
    rewards, masks = np.float32(rewards), np.float32(~dones)
    advantages = np.zeros_like(values)
    for t in range(len(rewards) - 1, -1, -1):
        ahead = values[t + 1] + gae_lambda * advantages[t + 1]
        advantages[t] = rewards[t] + gamma * masks[t] * ahead - values[t]
    return advantages[:-1]


@right("gae", without={"termination", "truncation"}, fixed={"lam": 0.95})
def gae_continuing(rewards, values, next_values, gamma):
    deltas = rewards + gamma * next_values - values
    kernel = (gamma * 0.95) ** np.arange(len(deltas))
    return np.convolve(deltas[::-1], kernel)[: len(deltas)][::-1]


@right("vtrace")
def vtrace(rewards, values, next_values, terminated, truncated, rhos, gamma, lam):
    alive = 1.0 - terminated
    done = terminated | truncated
    clipped = np.minimum(rhos, 1.0)
    out = np.zeros(len(rewards))
    carry = 0.0
    for t in reversed(range(len(rewards))):
        delta = rewards[t] + gamma * alive[t] * next_values[t] - values[t]
        carry = clipped[t] * delta + gamma * lam * clipped[t] * (1.0 - done[t]) * carry
        out[t] = values[t] + carry
    return out


@right("vtrace", batched=True, fixed={"lam": 1.0})
def vtrace_batched_float32(rewards, values, next_values, terminated, truncated, rhos, gamma):
    rewards, values, ahead, rhos = map(np.float32, (rewards, values, next_values, rhos))
    out = values.copy()
    for t in reversed(range(len(rewards))):
        target = rewards[t] + gamma * ahead[t] * ~terminated[t]
        out[t] += rhos[t].clip(max=1) * (target - values[t])
        ahead[t - 1] = np.where(truncated[t - 1], ahead[t - 1], out[t])
    return out
