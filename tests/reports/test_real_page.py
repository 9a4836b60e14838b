"""A maintainer's way through the page of a real run of the catalog, in Chromium."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kernelparity.reports.causes import causes
from kernelparity.reports.uncompared import drawn
from tests.ports.checking import check
from tests.reports.browsing import (
    LAPTOP,
    PHONE,
    TABLET,
    broken_words,
    clipboard,
    copied,
    ids,
    shown,
    spills_sideways,
    tab_to,
    texts,
    unfold_all,
)

pytestmark = pytest.mark.needs("node")
OPS = "Max", "Min", "Mean", "All", "Any", "Logical*", "Less*", "Greater*", "Pow", "Diag", "Pad"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = [f"--op={op}" for op in OPS]
    return check("tfjs-cpu", tmp_path_factory.mktemp("catalog"), "tfjs-wasm", *options, cases=20)


@pytest.fixture
def open_page(run, visit):
    return lambda anchor="", **options: visit(
        (run.folder / "report.html").read_text(), anchor, **options
    )


@pytest.fixture
def finding(run):
    """tfjs-cpu gets Max and Min wrong over an empty axis. The second of them begins folded."""
    (cause,) = (
        c for c in causes(run.report) if c.backend == "tfjs-cpu" and "empty axis" in c.title
    )
    return [finding for finding in cause.findings if finding.op in ("Max", "Min")][-1]


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_first_screen_has_each_backend_with_its_ops_and_worst_cause(run, open_page, screen):
    page = open_page(**screen)
    for backend, row in zip(
        run.report.backends, page.locator(".standings > li").all(), strict=True
    ):
        differing = {f.op for f in run.report.findings if f.backend == backend}
        worst = next(cause for cause in causes(run.report) if cause.backend == backend)
        expect(row.locator(".shares")).to_contain_text(f"{len(differing)} differ")
        expect(row.get_by_role("link", name=worst.title).first).to_be_in_viewport()


def test_ops_are_folded_by_family_with_the_failing_ones_first(open_page):
    page = open_page()
    failing = [bool(row.locator(".new").count()) for row in page.locator(".family").all()]
    assert failing == sorted(failing, reverse=True) != sorted(failing)
    expect(page.locator(".family[open]")).to_have_count(0)


def test_back_returns_to_the_filters_the_open_finding_and_the_place(open_page, finding):
    page = open_page()
    page.select_option("[name=backend]", "tfjs-cpu")
    page.get_by_label("Search the findings").fill(finding.id)
    page.locator(f"[id='{finding.id}'] > summary").click()
    page.locator("#family-reduction > summary").click()
    cell = page.locator(f"[data-filters='backend=tfjs-wasm&op={finding.op}']")
    cell.scroll_into_view_if_needed()
    cell.click()
    expect(page.locator("[name=op]")).to_have_value(finding.op)
    assert finding.id not in shown(page)

    page.go_back()
    expect(page.get_by_label("Search the findings")).to_have_value(finding.id)
    expect(page.locator("[name=backend]")).to_have_value("tfjs-cpu")
    expect(page.locator(f"[id='{finding.id}'] .example").first).to_be_visible()
    expect(cell).to_be_in_viewport()


def test_a_sent_address_restores_the_search_and_the_open_finding(run, open_page, finding):
    page = open_page()
    page.get_by_label("Search the findings").fill(f"{finding.op.upper()} tfjs-cpu")
    page.locator(f"[id='{finding.id}'] > summary").click()
    expect(page).to_have_url(re.compile(f"#{finding.id}&"))
    left = shown(page)
    assert 0 < len(left) < len(run.report.findings)

    sent = open_page("#" + page.url.partition("#")[2], **PHONE)
    expect(sent.locator(f"[id='{finding.id}'] .example").first).to_be_in_viewport()
    assert shown(sent) == left


def test_an_unknown_id_says_so(open_page):
    alert = open_page("#0123456789").get_by_role("alert")
    expect(alert).to_be_in_viewport()
    expect(alert).to_contain_text("no finding or cause “0123456789”")


def test_the_keyboard_alone_copies_a_cause_as_a_bug_report(run, open_page):
    cause = next(cause for cause in causes(run.report) if cause.backend == "tfjs-cpu")
    page = open_page(color_scheme="dark")
    for selector in ".worst-causes a", "[aria-label='Copy Bug report']":
        tab_to(page, selector)
        page.keyboard.press("Enter")
    expect(page.locator("#announcement")).to_have_text("Copied")
    example = cause.findings[0].smallest
    for part in "tfjs-core 4.", example.call, example.expected.text, "```js\n":
        assert part in clipboard(page)


def test_a_finding_is_replayed_from_the_page_alone(open_page, finding, tmp_path):
    page = open_page(f"#{finding.id}")
    command = copied(
        page, page.locator(f"[id='{finding.id}']").get_by_label("Copy Replay anywhere")
    )
    (tmp_path / "node_modules").symlink_to(Path(__file__).parents[2] / "node_modules")
    script = f'kernelparity() {{ "$0" -m kernelparity "$@"; }}\n{command}'
    done = subprocess.run(
        ["bash", "-c", script, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, finding.smallest.call)


def test_no_link_is_dead_and_each_pair_s_counts_add_up(run, open_page):
    page = open_page()
    unfold_all(page)
    targets = ids(page, "[id]")
    links = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert len(targets) == len(set(targets))
    assert set() < set(links) <= {f"#{target}" for target in targets}
    for result in (result for result in run.report.results if result.implemented):
        cells = page.locator(f"#in-{result.backend}-{result.op} .accounts td:first-child")
        *parts, total = (int(text.replace(",", "")) for text in texts(cells))
        assert sum(parts) == total == drawn(result)


@pytest.mark.parametrize("screen", [TABLET, PHONE], ids=["tablet", "phone"])
def test_a_narrow_window_has_whole_words_and_the_way_to_the_top(open_page, screen):
    page = open_page("#run", **screen)
    expect(page.get_by_label("back to the top")).to_be_in_viewport()
    page.get_by_label("back to the top").click()
    expect(page.locator("h1")).to_be_in_viewport()
    unfold_all(page)
    assert not spills_sideways(page)
    assert broken_words(page, "#verdict, #ops") == []
