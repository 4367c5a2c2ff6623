"""Install Engine in the interface."""
