"""The Windows zip, run under Wine."""
