"""The add-on's side of the engine: finding its libraries, starting it, sending it jobs, and installing its extras.

In the zip this folder also holds the engine's wheel, bundle.json, and for Install Engine constraints.txt and pip.zip.
"""
