"""Adding the items in every process, and merging their bundles in the controller."""

import io
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytest
from rich.console import Console

from kernelparity.core.errors import CannotRun
from kernelparity.pytest_plugin.items import Comparison, Orders, Suite, item_tasks
from kernelparity.reports.escaping import one_line
from kernelparity.reports.exit_code import idle_backends
from kernelparity.reports.merge import Bundle
from kernelparity.reports.model import Report
from kernelparity.reports.terminal import print_report
from kernelparity.runner.preparation import check_writable, load_pinned, make_settings
from kernelparity.runner.report_writer import ReportWriter

_SUITE = "kernelparity"


def install_in_controller(config: pytest.Config, backends: Sequence[str]) -> None:
    out = Path(config.option.kernelparity_out)
    try:
        orders = _orders(config.option, backends, out)
    except CannotRun as error:
        raise pytest.UsageError(f"kernelparity: {one_line(str(error))}") from None
    config.pluginmanager.register(_Collecting(orders))
    if not config.option.collectonly:
        config.pluginmanager.register(_Reporting(orders, out))


def install_in_worker(config: pytest.Config, orders: bytes) -> None:
    config.pluginmanager.register(_Collecting(msgspec.msgpack.decode(orders, type=Orders)))


def _orders(option: Any, backends: Sequence[str], out: Path) -> Orders:
    settings = make_settings(
        backends,
        option.kernelparity_op,
        option.kernelparity_op_file,
        option.kernelparity_oracle,
        seed=option.kernelparity_seed,
        cases=option.kernelparity_cases,
        profile=option.kernelparity_profile,
        tier=option.kernelparity_tier,
        shards=tuple(range(1, option.kernelparity_shards + 1)),
        shard_count=option.kernelparity_shards,
        timeout=option.kernelparity_timeout,
        memory_gib=option.kernelparity_memory,
    )
    known = Path(option.kernelparity_known) if option.kernelparity_known else None
    check_writable(out)
    return Orders(settings, load_pinned(settings, known, out)[0])


class _Collecting:
    def __init__(self, orders: Orders) -> None:
        self._orders = orders

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            suite = Suite.from_parent(collector, name=_SUITE, nodeid=_SUITE, orders=self._orders)
            report.result.insert(0, suite)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # xdist sends a report's extra attributes along, so each item's findings leave at once.
        if isinstance(item, Comparison) and call.when == "call":
            if isinstance(item.outcome, Bundle):
                report.__dict__["kernelparity_bundle"] = msgspec.msgpack.encode(item.outcome)
            elif item.outcome:
                report.__dict__["kernelparity_error"] = str(item.outcome)
            item.outcome = None
        return report


class _Reporting:
    def __init__(self, orders: Orders, out: Path) -> None:
        self._orders, self._out = orders, out
        names = item_tasks(orders.settings)
        self._numbers = {f"{_SUITE}::{name}": number for number, name in enumerate(names)}
        self._done: set[int] = set()
        self._writer = ReportWriter(orders.settings, out)
        self._report: Report | None = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["kernelparity"] = msgspec.msgpack.encode(self._orders)

    @pytest.hookimpl(tryfirst=True)  # plugins that log reports as JSON must not meet the bytes
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (number := self._numbers.get(report.nodeid)) is None:
            return
        if sent := report.__dict__.pop("kernelparity_bundle", None):
            self._writer.enter(number, msgspec.msgpack.decode(sent, type=Bundle))
            self._done.add(number)
        elif report.failed:
            died = f"{report.nodeid} did not finish: its worker died or failed."
            self._writer.note_error(getattr(report, "kernelparity_error", died))
        else:
            return
        self._save()

    def _save(self) -> None:
        try:
            self._report = self._writer.save(complete=len(self._done) == len(self._numbers))
        except CannotRun as error:
            pytest.exit(f"kernelparity: {error}", pytest.ExitCode.USAGE_ERROR)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self._report is None and exitstatus == pytest.ExitCode.INTERRUPTED:
            self._save()
        # Items that were all skipped would pass, but a backend that compared nothing must not.
        if self._report and exitstatus == pytest.ExitCode.OK and idle_backends(self._report):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._report:
            text = io.StringIO()
            print_report(self._report, Console(file=text), self._out)
            terminalreporter.section(_SUITE)
            terminalreporter.write(text.getvalue())
