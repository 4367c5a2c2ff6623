"""The add-on's side of the engine: installing it, starting it, and sending it jobs.

In the zip this folder also holds the engine's wheel and pip.zip.
"""
