"""Bakes a motion into a result action, and keeps each result linked to the action that it was made from."""
