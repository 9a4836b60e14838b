"""`pytest --kernelparity BACKEND`. Until it is asked for, this imports nothing but pytest."""

import pytest

from kernelparity.run import defaults


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("kernelparity", "differential testing against TensorFlow")
    group.addoption(
        "--kernelparity", action="append", default=[], metavar="BACKEND",
        help="Check this backend, named as for `kernelparity check`. May be repeated.",
    )  # fmt: skip
    for name, default, metavar, details in (
        ("op", [], "NAME", {"action": "append"}),
        ("op-file", [], "FILE", {"action": "append"}),
        ("seed", 0, "N", {"type": int}),
        ("cases", defaults.CASES, "N", {"type": int}),
        ("profile", "portable", None, {"choices": ("portable", "strict")}),
        ("tier", "standard", None, {"choices": ("quick", "standard", "deep")}),
        ("oracle", None, None, {"choices": ("tensorflow", "reference")}),
        ("known", None, "FILE", {}),
        ("timeout", defaults.TIMEOUT_SECONDS, "SECONDS", {"type": float}),
        ("memory", defaults.MEMORY_GIB, "GIB", {"type": float}),
        ("out", defaults.OUT, "DIR", {}),
    ):
        explained = f"As `kernelparity check --{name}`."
        group.addoption(
            f"--kernelparity-{name}", default=default, metavar=metavar, help=explained, **details
        )
    group.addoption(
        "--kernelparity-shards", type=int, default=1, metavar="N",
        help="Cut each backend and op into this many items, for more workers to share.",
    )  # fmt: skip
    parser.addini(
        "kernelparity", "Backends to check, one a line, unless tests are named.", type="linelist"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "kernelparity: a comparison with TensorFlow")
    whole_suite = config.args_source != pytest.Config.ArgsSource.ARGS
    backends = config.getoption("kernelparity") or (whole_suite and config.getini("kernelparity"))
    # An xdist worker is given resolved paths as arguments, so it goes by the controller's word.
    orders = getattr(config, "workerinput", {}).get("kernelparity")
    if orders or (backends and not hasattr(config, "workerinput") and not config.option.help):
        from kernelparity.pytest_plugin.hooks import install

        install(config, backends, orders)
