"""The command line of a recipe, made from the signature of its `run` function."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from ..core.errors import SurefootError

CorpusPath = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A folder of clips.")]
CachePath = Annotated[Path, typer.Argument(file_okay=False, help="A folder that keeps restored clips between runs.")]
OutPath = Annotated[Path, typer.Argument(dir_okay=False, help="The weights to write, as NAME.npz.")]

Steps = Annotated[int, typer.Option(min=1, help="How many optimiser steps to take.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of the initial weights and of the training data.")]
StartFrom = Annotated[str, typer.Option(metavar="NAME.npz", help="Weights to train further, in place of new ones.")]


def run_command(run: Callable[..., None]) -> None:
    """Parse the command line, and call `run` with it.

    The last parameter of `run` is `config`, a dataclass, and each of its fields becomes a flag. The parameters before
    it are the positional arguments.
    """
    *arguments, config = inspect.signature(run).parameters.values()
    flags = [_field_to_flag(field) for field in fields(config.annotation)]

    def command(**values: Any) -> None:
        paths = [values.pop(argument.name) for argument in arguments]
        try:
            run(*paths, config.annotation(**values))
        except SurefootError as error:
            raise SystemExit(str(error)) from error

    command.__doc__ = run.__doc__
    command.__signature__ = inspect.Signature([*arguments, *flags])  # type: ignore[attr-defined]
    typer.run(command)


def _field_to_flag(field: Field[Any]) -> inspect.Parameter:
    """A field that is not annotated with its own option is listed as a hyperparameter: a count, or a number from 0."""
    annotation = field.type
    if get_origin(annotation) is not Annotated:
        minimum = 1 if field.type is int else 0 if field.type is float else None
        annotation = Annotated[field.type, typer.Option(min=minimum, rich_help_panel="Hyperparameters")]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=annotation)
