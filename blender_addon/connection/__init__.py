"""The engine as the add-on sees it: its process, and the jobs that it is given."""
