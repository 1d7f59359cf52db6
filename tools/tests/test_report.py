"""The report, in a real browser."""

import json

import pytest
from playwright.sync_api import expect


@pytest.fixture
def show(browser, lungo, tmp_path):
    """Opens a trace's report. The page may neither fail nor ask for anything else."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or problems.append(request.url))

    def show(trace, *flags):
        if not hasattr(trace, "parent"):
            (tmp_path / "trace.json").write_text(json.dumps({"lungoFormat": 1, **trace}))
            trace = tmp_path / "trace.json"
        lungo("trace", "report", trace, "-o", tmp_path / "report.html", *flags)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert problems == []


def operation(name, start, length, **arguments):
    return {"ph": "X", "cat": "cpu_op", "name": name, "pid": 1, "tid": 1, "ts": start, "dur": length, "args": arguments}


def first_row(page, share):
    """A point in the timeline's first row of slices, this far along."""
    box = page.locator("#timeline").bounding_box()
    return box["x"] + 190 + share * (box["width"] - 190), box["y"] + 50


def test_a_generation_has_a_timeline_a_roofline_and_tables(show, generation, summarise):
    page = show(generation)
    expect(page.locator("#overview")).to_contain_text("GB/s")
    expect(page.locator("#legend")).to_contain_text("kernel")
    kernels = summarise(generation)["kernels"]
    expect(page.locator("#kernels tbody tr")).to_have_count(len(kernels))
    expect(page.locator("#layers tbody tr")).to_have_count(30)
    expect(page.locator("#roofline circle")).to_have_count(sum(bool(kernel["gop_per_s"]) for kernel in kernels))
    assert page.locator("#roofline .roof").count() >= 2
    picture = page.locator("#timeline").screenshot()
    page.click("#zoom-in")
    assert page.locator("#timeline").screenshot() != picture


def test_the_timeline_zooms_moves_and_names_what_is_under_the_pointer(show):
    page = show({"traceEvents": [operation("first", 100, 3000), operation("second", 3100, 1000, layer=7)]})
    shown = page.locator("#range")
    expect(shown).to_have_text("4.00 ms, from 0 ns")
    page.mouse.move(*first_row(page, 0.9))
    expect(page.locator("#tip")).to_have_text("second 1.00 ms layer: 7")
    page.mouse.click(*first_row(page, 0.9))
    expect(shown).to_have_text("1.10 ms, from 2.90 ms")
    page.click("#zoom-all")
    page.keyboard.press("w")
    expect(shown).to_have_text("2.00 ms, from 1.00 ms")
    page.mouse.move(*first_row(page, 0.75))
    page.mouse.down()
    page.mouse.move(*first_row(page, 0.5))
    page.mouse.up()
    expect(shown).to_have_text("2.00 ms, from 1.50 ms")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(shown).to_contain_text("1.03 ms,")


def test_a_stretch_can_be_chosen_and_a_table_sorted(show):
    events = [operation("b", 0, 3000), operation("c", 3000, 2000), operation("a", 5000, 1000)]
    page = show({"traceEvents": events}, "--from", 2, "--to", 4)
    expect(page.locator("#range")).to_have_text("2.00 ms, from 2.00 ms")
    names = page.locator("#operations td:first-child")
    expect(names).to_have_text(["b", "c", "a"])
    page.get_by_role("button", name="Operation").click()
    expect(names).to_have_text(["a", "b", "c"])


def test_markup_in_a_trace_stays_text(show):
    text = "</script><img src=x onerror=alert(1)><!-- /* SCRIPTS */ $&"
    event = operation(text, 0, 10, kernel=text, bytes=100, operations=100, arithmetic=text)
    page = show({"metadata": {text: text}, "traceEvents": [event]}, "--bandwidth", 1, "--peak", 1)
    expect(page.locator("#operations td").first).to_have_text(text)
    expect(page.locator("#overview")).to_contain_text(text)
    page.mouse.move(*first_row(page, 0.5))
    expect(page.locator("#tip")).to_contain_text(text)
    expect(page.locator("img")).to_have_count(0)


def test_an_empty_trace_gives_a_page_that_says_so(show):
    expect(show({"traceEvents": []}).locator("#overview")).to_contain_text("0 slices")
