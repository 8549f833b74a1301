"""TD(0) with a silent bug. `tdcheck check examples/mistakes/my_td.py` names it."""

import tdcheck


@tdcheck.candidate("td0")
def my_td(w, x, reward, x_next, terminated, alpha, gamma):
    target = reward + gamma * (w @ x_next)
    return w + alpha * (target - w @ x) * x
