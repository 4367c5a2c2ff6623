"""Synthetic stumbles: nobody in the corpus is pushed, so the prior learns recovery from these."""
