"""Readers for what formats are stored in: zips, pickles and text. They treat every file as untrusted.

No file can run code, and limits are checked before the memory or time is spent.
"""
