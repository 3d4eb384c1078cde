"""The command line. Each command imports what it needs when it runs, so that starting is quick."""

import atexit
import gc
import sys
from collections.abc import Callable

import typer

from kinegraph.app.cli import detect, files, models, results, versions
from kinegraph.core.errors import KinegraphError

COMMANDS: dict[str, Callable[..., None]] = {
    "open": files.open_window,
    "import": files.import_files,
    "detect": detect.detect,
    "train": models.train,
    "predict": models.predict,
    "evaluate": results.evaluate,
    "agreement": results.agreement,
    "stats": results.stats,
    "report": results.report,
    "versions": versions.versions,
    "export-model": versions.export_model,
    "import-model": versions.import_model,
    "export": files.export,
    "info": files.info,
}

cli = typer.Typer(
    help="Label what people do, alone and together. Press Train. See the rest labelled.\n\n"
    "`kinegraph` alone, or `kinegraph PROJECT`, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    cli.command(_name)(_command)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if len(arguments) <= 1 and not any(word in COMMANDS or word.startswith("-") for word in arguments):
        arguments = ["open", *arguments]
    if (
        arguments[0] != "open"
    ):  # a command spends a tenth of its time searching the libraries' objects for cycles
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        cli(arguments, prog_name="kinegraph")
    except KinegraphError as error:
        sys.exit(f"kinegraph: {error}")
    except OSError as error:
        sys.exit(
            f"kinegraph: {error.filename}: {error.strerror}." if error.filename else f"kinegraph: {error}"
        )
    except Exception as error:
        from kinegraph.app import log

        sys.exit(f"kinegraph: {log.unexpected(error)}")
