"""The contact keys of a restored action, which the user can edit."""
