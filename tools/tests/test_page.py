"""The server's page, in a real browser."""

import json
import re

import pytest
from conftest import KEY, MODEL
from playwright.sync_api import expect

MARKDOWN = """# Title

Some **bold**, `a<b` and [a link](https://example.com/).

1. one
2. two

```java
List<String> names = "AVERYLONGLINE";
```

| a | b |
|---|---|
| 1 | 2 |
""".replace("AVERYLONGLINE", "long " * 60)
MARKUP = [
    "<img src=x onerror=alert(1)>",
    "<script>alert(2)</script>",
    "text <b onclick=alert(3)>bold</b>",
    "[click](javascript:alert(4))",
    "<iframe src=/health></iframe>",
]


@pytest.fixture
def page(browser, server):
    """The page may not fail, or ask another host for anything."""
    page = browser.new_page(viewport={"width": 1200, "height": 760})
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda note: "Content Security Policy" in note.text and problems.append(note.text))
    page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
    page.goto(server.url)
    page.fill("#key", KEY)
    page.click("text=Use key")
    expect(page.locator("#model")).to_have_value(MODEL)
    yield page
    page.close()
    assert problems == []


def ask(page, question, **forced):
    """`forced` joins the request, so that the real server writes what the test needs."""
    page.unroute_all()
    page.route(
        "**/chat/completions",
        lambda route: route.continue_(post_data=json.dumps({**route.request.post_data_json, **forced})),
    )
    page.fill("#prompt", question)
    page.press("#prompt", "Enter")
    return page.locator(".assistant").last


def test_a_chat_remembers_and_regenerates(page):
    page.fill("#temperature", "0")
    expect(ask(page, "What is the capital of France?")).to_contain_text(re.compile(r"Paris.*\d+ tokens", re.DOTALL))
    with page.expect_request("**/chat/completions") as second:
        reply = ask(page, "And of Italy?")
    assert [message["role"] for message in second.value.post_data_json["messages"]] == ["user", "assistant", "user"]
    expect(reply).to_contain_text(re.compile(r"Rome.*of which [1-9]\d+ cached", re.DOTALL))
    with page.expect_request("**/chat/completions") as again:
        page.click("#regenerate")
    assert again.value.post_data_json == second.value.post_data_json
    expect(page.locator(".assistant")).to_have_count(2)


def test_a_running_reply_is_plotted_profiled_and_stopped(page):
    reply = ask(page, "Tell me a story.", ignore_eos=True)
    expect(page.locator("#written")).to_have_text(re.compile(r"written [1-9]"))
    expect(page.locator("#used")).to_have_text(re.compile(r"in use [1-9]"))
    heights = page.eval_on_selector("#throughput .first", "line => [...line.points].map(point => point.y)")
    assert min(heights) < max(heights)
    page.click("#capture")
    report = page.frame_locator("#report iframe")
    expect(report.locator("#layers tbody tr")).to_have_count(30)
    with page.expect_download() as download:
        page.click("#save-trace")
    assert download.value.path().read_bytes()[:2] == b"\x1f\x8b"
    page.click("#close-report")
    page.click("#stop")
    expect(reply).to_contain_text("Stopped")
    expect(page.locator("#load")).to_contain_text("0 running")


def test_markdown_becomes_elements_that_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    reply = ask(page, "Show me.", guided_choice=[MARKDOWN], temperature=0)
    expect(page.locator("#regenerate")).to_be_visible()
    for selector, text in {
        "h1": "Title",
        "strong": "bold",
        "p code": "a<b",
        "ol": "one two",
        "td >> nth=1": "2",
    }.items():
        expect(reply.locator(selector)).to_have_text(text, use_inner_text=True)
    expect(reply.locator("pre")).to_contain_text("List<String> names")
    expect(reply.locator("a")).to_have_attribute("href", "https://example.com/")
    assert page.evaluate("[document.documentElement.scrollWidth, document.getElementById('messages').scrollWidth]") == [
        360,
        360,
    ]
    page.click("#toggle-side")
    expect(page.locator("#capture")).to_be_in_viewport()


def test_no_output_is_read_as_html(page):
    text = "\n\n".join([*MARKUP, "![secret](https://example.com/pixel.png)"])
    reply = ask(page, MARKUP[0], guided_choice=[text], temperature=0)
    expect(page.locator("#regenerate")).to_be_visible()
    for markup in MARKUP:
        expect(reply).to_contain_text(markup)
    expect(page.locator(".user")).to_have_text(MARKUP[0])
    expect(page.locator("#messages :is(img, script, b, iframe, [href^=java])")).to_have_count(0)


def test_a_refusal_is_shown_and_the_chat_goes_on(page):
    expect(ask(page, "word " * 9000).locator(".error")).to_contain_text("context holds 8192")
    expect(ask(page, "Hi", max_tokens=3)).to_contain_text("3 tokens")


def test_the_page_follows_a_server_that_is_started_again_with_another_model(page):
    def rename(route):
        route.fulfill(body=route.fetch().text().replace(MODEL, "another"))

    page.route("**/v1/models", rename)
    page.route("**/metrics", rename)
    expect(page.locator("#model")).to_have_value("another")
    expect(page.locator("#load")).to_contain_text("0 running")
    page.unroute_all(behavior="wait")
