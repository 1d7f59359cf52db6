"""Ten minutes of 64 clients on a cache that is too small for them."""

import json
import os
import random
import re
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from conftest import ROOT

from servers import events

SECONDS = int(os.environ.get("SOAK_SECONDS", 600))
CLIENTS = 64
CHAT = "/v1/chat/completions"
SCHEMA = {
    "type": "object",
    "properties": {"topic": {"type": "string", "maxLength": 30}, "score": {"type": "integer", "maximum": 9}},
    "required": ["topic", "score"],
}
KINDS = [
    {},
    {"temperature": 0},
    {"logprobs": True, "top_logprobs": 2},
    {"n": 2, "frequency_penalty": 0.5, "stop": ["."]},
    {"response_format": {"type": "json_schema", "json_schema": {"name": "note", "schema": SCHEMA}}},
    {"tools": [{"type": "function", "function": {"name": "note", "parameters": SCHEMA}}], "tool_choice": "required"},
]
HI = {"messages": [{"role": "user", "content": "Hi"}]}
BAD = [
    '{"messages": [',
    "[" * 5000,
    {**HI, "temperature": -1},
    {**HI, "model": "absent"},
    {**HI, "guided_regex": "("},
    {**HI, "logit_bias": {"999999": 1}},
    {"messages": [{"role": "user", "content": "word " * 3000}], "stream": True},
]


def make_requests():
    prose = (ROOT / "fixtures/real/prose.txt").read_text(encoding="utf-8")
    chance = random.Random(0)
    requests = []
    for seed in range(96):
        start = chance.randrange(len(prose) - 500)
        system = {"role": "system", "content": prose[seed % 5 :][:300]}
        user = {"role": "user", "content": "Sum up: " + prose[start : start + chance.randrange(20, 400)]}
        requests.append(
            {
                "messages": [system, user],
                "seed": seed,
                "max_tokens": chance.randrange(8, 72),
                **KINDS[seed % len(KINDS)],
            }
        )
    return requests


def essence(choices):
    """What a reply says, whether it came whole or in pieces. The ids of calls are random."""
    said = {}
    for choice in choices:
        own = said.setdefault(choice["index"], {"text": "", "scores": []})
        message = choice.get("message") or choice["delta"]
        own["text"] += message.get("content") or ""
        for call in message.get("tool_calls", []):
            own["text"] += call["function"].get("name", "") + call["function"]["arguments"]
        own["scores"] += (choice["logprobs"] or {"content": []})["content"]
        own["reason"] = choice["finish_reason"]
    return said


def ask(server, request, streams):
    with server.post(CHAT, {**request, "stream": streams}) as response:
        assert response.status == 200, response.read()
        parts = events(response) if streams else [json.load(response)]
        return essence(choice for part in parts for choice in part["choices"])


def act(server, chance, requests, alone):
    index = chance.randrange(len(requests))
    roll = chance.random()
    if roll < 0.1:
        with server.post(CHAT, chance.choice(BAD)) as response:
            assert response.status in (400, 404)
        return "refused"
    if roll < 0.25:
        with server.connect() as connection:
            connection.request("POST", CHAT, json.dumps({**requests[index], "stream": chance.random() < 0.5}))
            time.sleep(chance.random() ** 3 * 15)
        return "left at any time"
    if roll < 0.35:
        with server.post(CHAT, {**requests[index], "stream": True}) as response:
            next(events(response))
        return "left in a stream"
    assert ask(server, requests[index], chance.random() < 0.5) == alone[index]
    return "finished"


def megabytes(server):
    """The live heap, and all that is resident."""
    java = psutil.Process(server.process.pid)
    jcmd = os.path.join(os.path.dirname(java.exe()), "jcmd")
    histogram = subprocess.check_output([jcmd, str(java.pid), "GC.class_histogram"], text=True)
    return int(re.search(r"^Total +\d+ +(\d+)", histogram, re.MULTILINE)[1]) >> 20, java.memory_info().rss >> 20


@pytest.mark.long
def test_a_soak_changes_no_reply_and_leaks_nothing(serve):
    requests = make_requests()
    with serve("--context", 1024, "--no-prefix-cache") as server:
        alone = [ask(server, request, False) for request in requests]
    with serve("--context", 1024, "--cache-tokens", 2048) as server:
        end = time.monotonic() + SECONDS

        def client(seed):
            chance, outcomes = random.Random(seed), Counter()
            while time.monotonic() < end:
                outcomes[act(server, chance, requests, alone)] += 1
            return outcomes

        with ThreadPoolExecutor(CLIENTS) as clients:
            running = clients.map(client, range(CLIENTS))
            memory = []
            for _ in range(5):
                time.sleep(SECONDS / 5.5)
                memory.append(megabytes(server))
            outcomes = sum(running, Counter())
        time.sleep(1)
        preemptions = server.metric("lungo_preemptions_total")
        print(dict(outcomes), f"{preemptions:.0f} preemptions; MB of live heap and resident: {memory}")
        assert len(outcomes) == 4 and preemptions > 0
        for name in ("cache_pages_used", "requests_running", "requests_waiting"):
            assert server.metric("lungo_" + name) == 0
        assert "error" not in server.log.read_text()
        assert not re.search(r'(status="5|finish_reason="error")[^}]*} [1-9]', server.metrics())
        assert memory[-1][0] <= memory[1][0] + 8 and memory[-1][1] <= 1.05 * memory[1][1]
