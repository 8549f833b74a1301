"""Users' files for the tests of the gate. The targets shape is the quickest to check."""


def target(name, first_line="pass", result="right", options=""):
    return f"""
@tdcheck.candidate("td_target", {options})
def {name}(rewards, next_values, terminated, gamma):
    right, unmasked = rewards + gamma * ~terminated * next_values, rewards + gamma * next_values
    {first_line}
    return {result}
"""


RIGHT = target("good")
WRONG = target("bad", result="unmasked")
