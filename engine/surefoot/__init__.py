"""Gives captured human motion its weight back."""
