"""Between finite processes and Gymnasium environments, in both directions."""

from tdref.arguments import count
from tdref.control.interaction import Env
from tdref.processes import MDP, MRP


def mdp_from_env(env: Env, gamma: float) -> MDP:
    """The MDP in a toy-text environment's transition table. Wrappers are not part of it."""
    table = getattr(env.unwrapped, "P", None)
    if table is None:
        raise ValueError(f"{env} has no transition table P. Pass one such as FrozenLake-v1.")
    return MDP.from_table(table, gamma, getattr(env.unwrapped, "initial_state_distrib", None))


def env_from_mdp(mdp: MDP | MRP, max_steps: int | None = None) -> Env:
    """An environment that samples the process, and truncates episodes after `max_steps`.

    The observation is the state's number; on termination, that of the state just left. A reward
    process has one action.
    """
    from gymnasium.wrappers import TimeLimit

    from tdref.control.finite_env import FiniteEnv

    if max_steps is not None:
        return TimeLimit(FiniteEnv(mdp), count("max_steps", max_steps))
    if not mdp.termination.any():
        raise ValueError("This process never terminates. Pass max_steps, so that episodes end.")
    return FiniteEnv(mdp)
