"""Hand-keyed work, and what an animator asks of any clip: held poses, pins and loose parts.

`blocking` takes the place of the repair: it turns key poses into a nearly physical clip, at the input's size and rate.
`directing` then changes the reference that the optimiser stays near, and gives the optimiser its goals.
"""
