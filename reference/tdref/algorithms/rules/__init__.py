"""The update rules. Each changes a `Memory` in place, given a `Step` and the `Settings`.

In the equations, γ′ is the step's discount: γ, or 0 on termination.
"""
