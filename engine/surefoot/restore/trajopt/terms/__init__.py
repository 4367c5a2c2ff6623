"""The optimiser's terms. Each takes a `Problem` and a `Linearisation`, and yields weighted residuals with Jacobians.

To add one, write such a function here and list it in `optimiser.TERMS`.
"""
