"""The recipes that train the shipped models. docs/training.md lists their commands.

Each recipe is a module or package with one frozen dataclass of hyperparameters and a `run` function. They share:

    data/          the corpus loader, contact labels and window sampling
    augmentation/  synthetic capture errors, flaws, acrobatics and other variants of the corpus
    command.py     the command line, made from a recipe's `run` and its dataclass
    loop.py        the training loop of the supervised recipes
    networks.py    initial weights, and small tensor helpers
"""

from ..core.errors import SurefootError
from ..restore.extras import require_extra

try:
    require_extra("training", "Training")
except SurefootError as error:  # with this package's name in it, `python -m` prints one line and no traceback
    raise ImportError(str(error), name=__name__) from None
