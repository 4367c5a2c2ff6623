"""Synthetic variants of the corpus, and synthetic capture errors, for any recipe to use.

The numbers here are the distributions that the shipped models were trained on.
"""
