"""`pytest --kernelparity BACKEND`. Until it is asked for, this imports nothing but pytest."""

from argparse import ArgumentTypeError
from collections.abc import Callable

import pytest

from kernelparity.runner import defaults


def _within(kind: type[float], least: float, most: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise ArgumentTypeError(f"{text} is not from {least} to {most:,}")
        return kind(text)

    return number


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("kernelparity", "differential testing against TensorFlow")
    group.addoption(
        "--kernelparity",
        action="append",
        default=[],
        metavar="BACKEND",
        help="Check this backend, named as for `kernelparity check`. May be repeated.",
    )
    quantity = _within(float, 0.001, defaults.MAX_QUANTITY)
    for name, default, metavar, details in (
        ("op", [], "NAME", {"action": "append"}),
        ("op-file", [], "FILE", {"action": "append"}),
        ("seed", 0, "N", {"type": _within(int, 0, defaults.MAX_SEED)}),
        ("cases", defaults.CASES, "N", {"type": _within(int, 0, defaults.MAX_CASES)}),
        ("profile", "portable", None, {"choices": ("portable", "strict")}),
        ("tier", "standard", None, {"choices": ("quick", "standard", "deep")}),
        ("oracle", None, None, {"choices": ("tensorflow", "reference")}),
        ("known", None, "FILE", {}),
        ("timeout", defaults.TIMEOUT_SECONDS, "SECONDS", {"type": quantity}),
        ("memory", defaults.MEMORY_GIB, "GIB", {"type": quantity}),
        ("out", defaults.OUT, "DIR", {}),
    ):
        explained = f"As `kernelparity check --{name}`."
        group.addoption(
            f"--kernelparity-{name}", default=default, metavar=metavar, help=explained, **details
        )
    group.addoption(
        "--kernelparity-shards",
        type=_within(int, 1, defaults.MAX_SHARDS),
        default=1,
        metavar="N",
        help="Cut each backend and op into this many items, for more workers to share.",
    )
    parser.addini(
        "kernelparity", "Backends to check, one a line, unless tests are named.", type="linelist"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "kernelparity: a comparison with TensorFlow")
    if hasattr(config, "workerinput"):
        # An xdist worker is given resolved paths as arguments, so it goes by the controller's word.
        if orders := config.workerinput.get("kernelparity"):
            from kernelparity.pytest_plugin.hooks import install_in_worker

            install_in_worker(config, orders)
    elif (backends := _backends(config)) and not config.option.help:
        from kernelparity.pytest_plugin.hooks import install_in_controller

        install_in_controller(config, backends)


def pytest_report_header(config: pytest.Config) -> list[str]:
    if config.getini("kernelparity") and not _backends(config):
        return ["kernelparity: not run, since only some tests are. Add --kernelparity=BACKEND."]
    return []


def _backends(config: pytest.Config) -> list[str]:
    """Like `testpaths`, the ini option counts when pytest runs from its root with no paths."""
    whole_suite = (
        config.args_source != pytest.Config.ArgsSource.ARGS
        and config.invocation_params.dir == config.rootpath
    )
    return config.option.kernelparity or (config.getini("kernelparity") if whole_suite else [])
