"""Learning by acting: control methods, and the bridges to Gymnasium."""

from tdref.control.batch import double_dqn_step, dqn_step

__all__ = ["double_dqn_step", "dqn_step"]
