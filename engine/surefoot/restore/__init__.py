"""Restore Physics. `pipeline.py` lists the stages in order, and each stage has a module or package here."""
