from ..command import run_command
from .recipe import run

if __name__ == "__main__":
    run_command(run)
