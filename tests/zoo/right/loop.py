"""An environment in, final weights out."""

import random

import numpy as np

from tests.zoo.specimen import right

BEFORE, AFTER = "action-before-update", "action-after-update"


def epsilon_greedy(q, epsilon, rng):
    if rng.random() < epsilon:
        return int(rng.integers(len(q)))
    return int(np.argmax(q))


def probabilities(q, epsilon):
    """Ties share the greedy probability."""
    best = q == q.max()
    return epsilon / len(q) + (1 - epsilon) * best / best.sum()


@right("td0")
def td0(w, env, n_episodes, alpha, gamma):
    for _ in range(n_episodes):
        x, _ = env.reset()
        done = False
        while not done:
            x_next, reward, terminated, truncated, _ = env.step(0)
            done = terminated or truncated
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - w @ x
            w = w + alpha * delta * x
            x = x_next
    return w


@right("td0", features="one_hot")
def td0_tabular(env, n_episodes, alpha, gamma):
    values = [0.0] * env.observation_space.n
    s, _ = env.reset(seed=1)
    while n_episodes:
        s_next, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        values[s] += alpha * (reward + gamma * (not terminated) * values[s_next] - values[s])
        s = s_next
        if terminated or truncated:
            n_episodes -= 1
            s, _ = env.reset()
    return values


@right("sarsa", BEFORE)
def sarsa(w, env, n_episodes, alpha, gamma, epsilon):
    rng = np.random.default_rng(0)
    for _ in range(n_episodes):
        x, _ = env.reset()
        a = epsilon_greedy(w @ x, epsilon, rng)
        done = False
        while not done:
            x_next, reward, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            a_next = epsilon_greedy(w @ x_next, epsilon, rng)
            v_next = 0.0 if terminated else w[a_next] @ x_next
            delta = reward + gamma * v_next - w[a] @ x
            w[a] += alpha * delta * x
            x, a = x_next, a_next
    return w


@right("sarsa", BEFORE, features="one_hot", fixed={"epsilon": 0.1})
def sarsa_tabular(env, n_episodes, alpha, gamma):
    """Starts from zeros, so ties are common; they are broken at random."""
    q = np.zeros((env.observation_space.n, env.action_space.n))

    def act(s):
        if random.random() < 0.1:
            return env.action_space.sample()
        return random.choice(np.flatnonzero(q[s] == q[s].max()))

    for _ in range(n_episodes):
        s, _ = env.reset()
        a = act(s)
        while True:
            s_next, reward, terminated, truncated, _ = env.step(a)
            if terminated:
                q[s, a] += alpha * (reward - q[s, a])
                break
            a_next = act(s_next)
            q[s, a] += alpha * (reward + gamma * q[s_next, a_next] - q[s, a])
            if truncated:
                break
            s, a = s_next, a_next
    return q.T


@right("sarsa_lambda", BEFORE)
def sarsa_lambda(w, env, n_episodes, alpha, gamma, lam, epsilon):
    rng = np.random.default_rng(0)
    for _ in range(n_episodes):
        z = np.zeros_like(w)
        x, _ = env.reset()
        a = epsilon_greedy(w @ x, epsilon, rng)
        done = False
        while not done:
            x_next, reward, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            a_next = epsilon_greedy(w @ x_next, epsilon, rng)
            v_next = 0.0 if terminated else w[a_next] @ x_next
            delta = reward + gamma * v_next - w[a] @ x
            z[a] += x
            w += alpha * delta * z
            z *= gamma * lam
            x, a = x_next, a_next
    return w


@right("sarsa_lambda", BEFORE, "replacing-traces", "step-per-active-feature", features="binary")
def sarsa_lambda_tiles(w, env, n_episodes, alpha, gamma, lam, epsilon):
    for _ in range(n_episodes):
        z = np.zeros_like(w)
        tiles = np.flatnonzero(env.reset()[0])
        a = epsilon_greedy(w[:, tiles].sum(axis=1), epsilon, env.np_random)
        terminated = truncated = False
        while not (terminated or truncated):
            x, reward, terminated, truncated, _ = env.step(a)
            delta = reward - w[a, tiles].sum()
            z[a, tiles] = 1
            rate, tiles = alpha / len(tiles), np.flatnonzero(x)
            if not terminated:
                a = epsilon_greedy(w[:, tiles].sum(axis=1), epsilon, env.np_random)
                delta += gamma * w[a, tiles].sum()
            w += rate * delta * z
            z *= gamma * lam
    return w


@right("expected_sarsa", AFTER)
def expected_sarsa(w, env, n_episodes, alpha, gamma, epsilon):
    rng = np.random.default_rng(0)
    for _ in range(n_episodes):
        x, _ = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(w @ x, epsilon, rng)
            x_next, reward, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            q_next = w @ x_next
            v_next = 0.0 if terminated else (1 - epsilon) * q_next.max() + epsilon * q_next.mean()
            delta = reward + gamma * v_next - w[a] @ x
            w[a] += alpha * delta * x
            x = x_next
    return w


@right("expected_sarsa", BEFORE)
def expected_sarsa_global_generator(w, env, n_episodes, alpha, gamma, epsilon):
    for _ in range(n_episodes):
        x, _ = env.reset()
        policy, done = probabilities(w @ x, epsilon), False
        while not done:
            a = np.random.choice(len(w), p=policy)  # noqa: NPY002
            x_next, reward, terminated, truncated, _ = env.step(a)
            policy = probabilities(w @ x_next, epsilon)
            w[a] += alpha * (reward + gamma * (not terminated) * policy @ w @ x_next - w[a] @ x) * x
            x, done = x_next, terminated or truncated
    return w


@right("q_learning", AFTER)
def q_learning(w, env, n_episodes, alpha, gamma, epsilon):
    rng = np.random.default_rng(0)
    for _ in range(n_episodes):
        x, _ = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(w @ x, epsilon, rng)
            x_next, reward, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            v_next = 0.0 if terminated else (w @ x_next).max()
            delta = reward + gamma * v_next - w[a] @ x
            w[a] += alpha * delta * x
            x = x_next
    return w


@right("q_learning", AFTER, also={"reused-observations"})
def q_learning_float32(w, env, n_episodes, alpha, gamma, epsilon):
    w, draw = np.float32(w), random.Random(7)
    for _ in range(n_episodes):
        x, done = np.array(env.reset()[0], np.float32), False
        while not done:
            a = draw.randrange(len(w)) if draw.random() < epsilon else (w @ x).argmax()
            observation, reward, terminated, truncated, _ = env.step(a)
            x_next = np.array(observation, np.float32)
            w[a] += alpha * (reward + gamma * (not terminated) * max(w @ x_next) - w[a] @ x) * x
            x, done = x_next, terminated or truncated
    return w


@right("q_learning", AFTER, features="one_hot", without={"truncation"})
def q_learning_tabular(w, env, n_episodes, alpha, gamma, epsilon):
    for episode in range(n_episodes):
        s, _ = env.reset(seed=episode)
        done = False
        while not done:
            a = random.choices(range(len(w)), probabilities(w[:, s], epsilon))[0]
            s_next, reward, done, _, _ = env.step(a)
            w[a, s] += alpha * (reward + gamma * (1 - done) * w[:, s_next].max() - w[a, s])
            s = s_next
    return w


@right("watkins_q_lambda", BEFORE)
def watkins(w, env, n_episodes, alpha, gamma, lam, epsilon):
    rng = np.random.default_rng(0)
    for _ in range(n_episodes):
        z = np.zeros_like(w)
        x, _ = env.reset()
        a = epsilon_greedy(w @ x, epsilon, rng)
        done = False
        while not done:
            x_next, reward, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            q_next = w @ x_next
            a_next = epsilon_greedy(q_next, epsilon, rng)
            v_next = 0.0 if terminated else q_next.max()
            delta = reward + gamma * v_next - w[a] @ x
            z[a] += x
            w += alpha * delta * z
            z *= gamma * lam
            if q_next[a_next] < q_next.max():
                z[:] = 0
            x, a = x_next, a_next
    return w


@right("watkins_q_lambda", AFTER, "replacing-traces", features="one_hot")
def watkins_tabular(w, env, n_episodes, alpha, gamma, lam, epsilon):
    rng = np.random.default_rng(0)
    for _ in range(n_episodes):
        (s, _), z, done = env.reset(), np.zeros_like(w), False
        while not done:
            a = epsilon_greedy(w[:, s], epsilon, rng)
            z *= gamma * lam * (w[a, s] == w[:, s].max())
            z[a, s] = 1
            s_next, reward, terminated, truncated, _ = env.step(a)
            w += alpha * (reward + gamma * (not terminated) * w[:, s_next].max() - w[a, s]) * z
            s, done = s_next, terminated or truncated
    return w


@right("watkins_q_lambda", AFTER, "cut-on-exploration")
def watkins_cut_on_exploration(w, env, n_episodes, alpha, gamma, lam, epsilon):
    for _ in range(n_episodes):
        (x, _), z, done = env.reset(), np.zeros_like(w), False
        while not done:
            if random.random() < epsilon:
                a, z = random.randrange(len(w)), np.zeros_like(w)
            else:
                a, z = np.argmax(w @ x), gamma * lam * z
            z[a] += x
            x_next, reward, terminated, truncated, _ = env.step(a)
            w += alpha * (reward + gamma * (not terminated) * max(w @ x_next) - w[a] @ x) * z
            x, done = x_next, terminated or truncated
    return w
