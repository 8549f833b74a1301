"""The peer of benchmarks/simulate.py: the same work in JAX, float64, sampling included.

It imports nothing of tdref, so that its start-up can be timed too.
"""

import os
from functools import partial

os.environ["XLA_FLAGS"] = (
    "--xla_cpu_multi_thread_eigen=false "
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=2000000000"
)

import jax
import jax.numpy as jnp
from jax import lax

jax.config.update("jax_enable_x64", True)

GAMMA, LAM, ALPHA, N, RIDGE = 0.9, 0.8, 0.002, 4, 1.0
STATES = 64  # state 0 starts each episode, and a step "to state 0" terminates


def move(table, state, bits):
    """An alias draw from 32 bits: 6 for the column, and 26 for the threshold."""
    threshold, alias = table
    column = bits >> 26
    place = state * STATES + column
    return jnp.where((bits & (2**26 - 1)) < threshold[place], column, alias[place])


def accumulate(array, index, amount):
    """array[index] += amount"""
    new = lax.dynamic_index_in_dim(array, index) + amount
    return lax.dynamic_update_index_in_dim(array, new, index, 0)


def path(table, bits):
    """The states left and the states reached."""

    def step(state, bits):
        after = move(table, state, bits)
        return after, after

    after = lax.scan(step, jnp.uint32(0), bits)[1]
    return jnp.concatenate([jnp.zeros(1, jnp.uint32), after[:-1]]), after


# Each rule takes the memory, x, r, x′ and a mask that is 0 on termination.


def td0(w, x, r, y, on):
    return w + ALPHA * (r + (GAMMA * on * y - x) @ w) * x


def residual_gradient(w, x, r, y, on):
    u = x - GAMMA * on * y
    return w + ALPHA * (r - u @ w) * u


def td_lambda(memory, x, r, y, on):
    w, z, decay = memory
    z = decay * z + x
    return w + ALPHA * (r + (GAMMA * on * y - x) @ w) * z, z, GAMMA * LAM * on


def true_online_td(memory, x, r, y, on):
    w, z, decay, old = memory
    v, after = w @ x, w @ y
    z = decay * z + (1 - ALPHA * decay * (z @ x)) * x
    w = w + ALPHA * (r + GAMMA * on * after - old) * z - ALPHA * (v - old) * x
    return w, z, GAMMA * LAM * on, after * on


def emphatic_td(memory, x, r, y, on):
    w, z, decay, follow = memory
    follow = GAMMA * follow + 1
    z = decay * z + (LAM + (1 - LAM) * follow) * x
    return w + ALPHA * (r + (GAMMA * on * y - x) @ w) * z, z, GAMMA * LAM * on, follow * on


def gtd2(memory, x, r, y, on):
    w, h = memory
    u, expected = x - GAMMA * on * y, x @ h
    return w + ALPHA * expected * u, h + ALPHA * (r - u @ w - expected) * x


def tdc(memory, x, r, y, on):
    w, h = memory
    delta, expected = r + (GAMMA * on * y - x) @ w, x @ h
    return w + ALPHA * (delta * x - GAMMA * on * expected * y), h + ALPHA * (delta - expected) * x


def lstd(memory, x, r, y, on):
    b, A, z, decay = memory
    z = decay * z + x
    return b + r * z, A + jnp.outer(z, x - GAMMA * on * y), z, GAMMA * LAM * on


def recursive_lstd(memory, x, r, y, on):
    w, C, z, decay = memory
    z, u = decay * z + x, x - GAMMA * on * y
    k = C @ z
    k = k / (1 + u @ k)
    return w + (r - u @ w) * k, C - jnp.outer(k, u @ C), z, GAMMA * LAM * on


def online(rule, table, r, X, bits):
    d = X.shape[1]
    o = jnp.zeros(d)
    memory = {
        td_lambda: (o, o, 0.0),
        true_online_td: (o, o, 0.0, 0.0),
        emphatic_td: (o, o, 0.0, 0.0),
        gtd2: (o, o),
        tdc: (o, o),
        lstd: (o, RIDGE * jnp.eye(d), o, 0.0),
        recursive_lstd: (o, jnp.eye(d) / RIDGE, o, 0.0),
    }.get(rule, o)

    def step(carry, bits):
        state, memory = carry
        after = move(table, state, bits)
        on = (after > 0).astype(float)
        return (after, rule(memory, X[state], r[state], X[after], on)), None

    memory = lax.scan(step, (jnp.uint32(0), memory), bits)[0][1]
    return jnp.linalg.solve(memory[1], memory[0]) if rule is lstd else jax.tree.leaves(memory)[0]


def n_step_td(table, r, X, bits):
    state, after = path(table, bits)
    G, discount = jnp.zeros(len(bits)), jnp.ones(len(bits))
    for k in range(N):
        G += discount * jnp.roll(r[state], -k)
        discount *= GAMMA * jnp.roll(after > 0, -k)

    def learn(w, step):
        state, G, discount, last = step
        return w + ALPHA * (G + (discount * X[last] - X[state]) @ w) * X[state], None

    return lax.scan(learn, jnp.zeros(X.shape[1]), (state, G, discount, jnp.roll(after, 1 - N)))[0]


def gradient_mc(table, r, X, bits):
    def earlier(G, step):
        G = r[step[0]] + GAMMA * (step[1] > 0) * G
        return G, G

    def learn(w, step):
        return w + ALPHA * (step[1] - X[step[0]] @ w) * X[step[0]], None

    state, after = path(table, bits)
    G = lax.scan(earlier, 0.0, (state, after), reverse=True)[1]
    return lax.scan(learn, jnp.zeros(X.shape[1]), (state, G))[0]


def lstd_by_state(table, r, X, bits):
    """LSTD with the trace summed for each state, as tdref does when features are fewer still."""

    def step(carry, bits):
        state, b, A, z = carry
        after, z = move(table, state, bits), z + X[state]
        A = accumulate(accumulate(A, state, z), after, -GAMMA * (after > 0) * z)
        return (after, b + r[state] * z, A, GAMMA * LAM * (after > 0) * z), None

    o = jnp.zeros(X.shape[1])
    _, b, A, _ = lax.scan(step, (jnp.uint32(0), o, jnp.zeros(X.shape), o), bits)[0]
    return jnp.linalg.solve(RIDGE * jnp.eye(len(o)) + A.T @ X, b)


def lstd_over_states(table, r, X, bits):
    """LSTD summed with one-hot features and mapped back, as tdref does when states are few."""

    def step(carry, bits):
        state, b, A, z = carry
        after, z = move(table, state, bits), z + (jnp.arange(STATES) == state)
        A = accumulate(accumulate(A, state, z), after, -GAMMA * (after > 0) * z)
        return (after, b + r[state] * z, A, GAMMA * LAM * (after > 0) * z), None

    o, d = jnp.zeros(STATES), X.shape[1]
    _, b, A, _ = lax.scan(step, (jnp.uint32(0), o, jnp.zeros((STATES, STATES)), o), bits)[0]
    if d > STATES:
        return X.T @ jnp.linalg.solve(RIDGE * jnp.eye(STATES) + A.T @ (X @ X.T), b)
    return jnp.linalg.solve(RIDGE * jnp.eye(d) + X.T @ A.T @ X, X.T @ b)


def forms(algorithm, d):
    """The ways of writing one run that are worth timing, as functions of (table, r, X, bits)."""
    function = globals()[algorithm]
    if algorithm in ("n_step_td", "gradient_mc"):
        return [function]
    direct = [partial(online, function)]
    shortcuts = [lstd_over_states] * (d > 4) + [lstd_by_state] * (4 < d < STATES)
    return direct * (d <= 32) + shortcuts if function is lstd else direct


def over_runs(one_run, runs, vmap):
    """A compiled function from a seed to the result of each run."""

    def all_runs(seed, *arrays):
        keys = jax.random.split(jax.random.key(seed), runs)
        run = partial(one_run, *arrays)
        return jax.vmap(run)(keys) if vmap else lax.map(run, keys)

    return jax.jit(all_runs)


def simulation(form, steps, runs, vmap):
    def one_run(table, r, X, key):
        return form(table, r, X, jax.random.bits(key, (steps,), jnp.uint32))

    return over_runs(one_run, runs, vmap)


def mountain_car(alpha, lam, tiles, tilings, steps, runs, vmap):
    """Greedy Sarsa(λ) for so many steps. Returns the weights and the episodes finished."""
    size = tilings * (tiles + 1) ** 2
    offsets = jnp.arange(tilings)[:, None] * jnp.array([1, 3]) % tilings / tilings

    def choose(w, position, velocity):
        point = jnp.stack([(position + 1.2) / 1.8, (velocity + 0.07) / 0.14]) * tiles
        cells = (point + offsets).astype(jnp.int32)
        active = jnp.arange(tilings) * (tiles + 1) ** 2 + cells[:, 0] + cells[:, 1] * (tiles + 1)
        q = w[active + size * jnp.arange(3)[:, None]].sum(axis=1)
        action = q.argmax()
        return action, active + size * action, q[action]

    def bump(vector, active, amount):
        if vmap:
            return vector.at[active].add(amount, unique_indices=True)
        for i in active:  # XLA compiles no loop whole that holds a scatter
            vector = accumulate(vector, i, amount)
        return vector

    def step(carry, start):
        w, z, position, velocity, action, x, episodes = carry
        velocity += (action - 1) * 0.001 - 0.0025 * jnp.cos(3 * position)
        velocity = velocity.clip(-0.07, 0.07)
        position = (position + velocity).clip(-1.2, 0.6)
        on = position < 0.5
        velocity = jnp.where(on & (position > -1.2), velocity, 0.0)
        position = jnp.where(on, position, start)
        action, x_next, q = choose(w, position, velocity)
        change = alpha * (-1 + on * q - w[x].sum())
        if lam:
            z = bump(z, x, 1.0)
            w, z = w + change * z, lam * on * z
        else:
            w = bump(w, x, change)
        return (w, z, position, velocity, action, x_next, episodes + ~on), None

    def one_run(key):
        w, starts = jnp.zeros(3 * size), jax.random.uniform(key, (steps,), float, -0.6, -0.4)
        first = (w, w if lam else 0.0, starts[0], 0.0, *choose(w, starts[0], 0.0)[:2], 0)
        last = lax.scan(step, first, starts)[0]
        return last[0], last[-1]

    return over_runs(one_run, runs, vmap)
