"""DROP: physical reactions to pushes, projectiles and obstacles. docs/drop-method.md describes the method.

`simulation` is the way in, `integrator` takes one step, and `settings` holds the tuned numbers.
"""
