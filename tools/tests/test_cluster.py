"""Ranks as processes, under both MPIs."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy
import psutil
import pytest
from conftest import MODEL, ROOT

from servers import events, serving

LUNGO = ROOT / "lungo"
TINY = ROOT / "fixtures/models/llama"
OPEN_MPI = ["mpirun.openmpi", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]
MPICH = ["mpirun.mpich"]
ENDLESS = {"prompt": "Once", "max_tokens": 8000, "ignore_eos": True}
TIMEOUT = 3
both_mpis = pytest.mark.parametrize(
    "mpirun", [OPEN_MPI, pytest.param(MPICH, marks=pytest.mark.long)], ids=["openmpi", "mpich"]
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LUNGO_HOME", str(tmp_path))


def launch(*words):
    return subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=300
    )


def logits(folder, launcher, model, tokens, *flags):
    (folder / "tokens.json").write_text(json.dumps(tokens))
    done = launch(
        *launcher, LUNGO, "score", model, "--tokens", folder / "tokens.json", "--logits", folder / "out.npy", *flags
    )
    assert done.returncode == 0, done.stderr
    return numpy.load(folder / "out.npy")


def mean_kl(expected, actual):
    p, q = (each - numpy.logaddexp.reduce(each.astype(float), axis=1, keepdims=True) for each in (expected, actual))
    return (numpy.exp(p) * (p - q)).sum(axis=1).mean()


def rank_process(server, rank):
    def is_it(process):
        names = process.environ()
        return process.name() == "java" and names.get("OMPI_COMM_WORLD_RANK", names.get("PMI_RANK")) == str(rank)

    return next(filter(is_it, psutil.Process(server.process.pid).children(recursive=True)))


def serve_on(*launcher):
    return serving(
        *launcher, LUNGO, "serve", MODEL, "--quantize", "q8_0", "--cp", 2, "--timeout", TIMEOUT, "--no-idle-tuning"
    )


def error_after(server, fault):
    """The error of a reply that is under way, and the seconds that it took to come."""
    with server.post("/v1/completions", {**ENDLESS, "stream": True}) as response:
        stream = events(response)
        next(stream)
        fault()
        start = time.monotonic()
        return list(stream)[-1]["error"]["message"], time.monotonic() - start


@both_mpis
def test_processes_give_one_ranks_logits(mpirun, tmp_path, lungo):
    prose = json.loads(lungo("tokenize", MODEL, "--file", ROOT / "fixtures/real/prose.txt"))[:100]
    alone = logits(tmp_path, [], MODEL, prose)
    assert numpy.array_equal(logits(tmp_path, [*mpirun, "-np", 3], MODEL, prose, "--cp", 3, "-ub", 64), alone)
    assert mean_kl(alone, logits(tmp_path, [*mpirun, "-np", 2], MODEL, prose, "--tp", 2)) < 2e-4
    assert mean_kl(alone[:3], logits(tmp_path, [*mpirun, "-np", 4], MODEL, prose[:3], "--cp", 4)) < 2e-4
    tokens = json.loads((TINY / "tokens.json").read_text())
    flags = ("--cp", 2, "--cp-mode", "ring", "--tp", 2, "--check", "strict", "--kv-type", "f32")
    assert mean_kl(numpy.load(TINY / "logits.npy"), logits(tmp_path, [*mpirun, "-np", 4], TINY, tokens, *flags)) < 1e-5
    quantised = logits(tmp_path, [*mpirun, "-np", 2], TINY, tokens, "--tp", 2, "--quantize", "q8_0")
    assert mean_kl(numpy.load(TINY / "logits.npy"), quantised) < 6e-3
    assert not list((tmp_path / "flights").iterdir())


def test_each_process_takes_a_gpu_of_the_stand_in(tmp_path, monkeypatch):
    class_path = f"{ROOT}/cuda-tests/target/test-classes:{ROOT}/app/target/lib/*"
    stand_in = launch(f"{os.environ['JAVA_HOME']}/bin/java", "-cp", class_path, "dev.lungo.cuda.testing.StandIn")
    assert stand_in.returncode == 0, stand_in.stderr
    monkeypatch.setenv("LUNGO_CUDA_PATH", stand_in.stdout.strip())
    tokens = json.loads((TINY / "tokens.json").read_text())
    flags = ("--cp", 2, "--cp-mode", "ring", "--kv-type", "f32", "-ub", 3, "--device", "cuda")
    assert mean_kl(numpy.load(TINY / "logits.npy"), logits(tmp_path, [*MPICH, "-np", 2], TINY, tokens, *flags)) < 1e-5
    shared = launch(*MPICH, "-np", 2, LUNGO, "bench", TINY, *flags[:-1], "cuda:1")
    assert shared.returncode != 0 and "Duplicate GPU" in shared.stderr


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ([TINY, "--kv-type", "f32"], "differ in kv-type: rank 0 has f16, and rank 1 has f32"),
        ([TINY.with_name("llama-rope-linear")], "differ in the model"),
        ([TINY, "--isa", "scalar"], "differ in isa"),
        ([TINY, "--chat-template", "absent.jinja"], "absent.jinja"),
        ([TINY.with_name("absent") / "x.gguf"], "x.gguf"),
    ],
)
def test_ranks_that_differ_are_refused(second, words):
    command = ["-np", 1, LUNGO, "bench", "--tp", 2]
    done = launch(*MPICH, *command, TINY, ":", *command, *second)
    assert done.returncode != 0 and words in done.stderr


def test_each_rank_writes_a_trace_with_its_collectives(tmp_path, lungo):
    done = launch(*OPEN_MPI, "-np", 2, LUNGO, "run", TINY, "Hi", "-n", 4, "--cp", 2, "--profile", tmp_path / "run.json")
    assert done.returncode == 0, done.stderr
    for rank in range(2):
        trace = json.loads((tmp_path / f"run.rank{rank}.json").read_text())
        assert (trace["distributedInfo"]["rank"], trace["distributedInfo"]["world_size"]) == (rank, 2)
        calls = [event["args"] for event in trace["traceEvents"] if "Collective name" in event.get("args", {})]
        assert any(call["Process Group Name"] == "cp" and call["In msg nelems"] > 0 for call in calls)
        assert any(event["name"] == "cp_split" for event in trace["traceEvents"])
    lungo("trace", "merge", *tmp_path.glob("run.rank*.json"), "-o", tmp_path / "all.json")


@both_mpis
def test_a_stopped_rank_is_named_and_requests_get_the_error(mpirun, lungo):
    with serve_on(*mpirun, "-np", 2) as server:
        time.sleep(TIMEOUT + 1)
        with server.connect() as connection:
            connection.request("GET", "/admin/ranks")
            assert [group["state"] for group in json.load(connection.getresponse())["groups"]] == ["ok", "ok"]
        victim = rank_process(server, 1)
        try:
            message, seconds = error_after(server, victim.suspend)
            assert "rank 1 did not arrive within 3000 ms" in message and "has been silent" in message
            assert seconds < TIMEOUT + 2
            assert server.process.wait(60) != 0
        finally:
            if victim.is_running():
                victim.kill()
    assert "rank 1 (process" in lungo("collectives", "analyze")


@both_mpis
def test_a_killed_rank_ends_the_job_and_leaves_its_recorder(mpirun, lungo):
    with serve_on(*mpirun, "-np", 2) as server, server.post("/v1/completions", {**ENDLESS, "stream": True}) as response:
        next(events(response))
        assert server.metric("lungo_rank_tokens_total") > 0
        rank_process(server, 1).kill()
        assert server.process.wait(60) != 0
    places = [line for line in lungo("collectives", "analyze").splitlines() if "(process" in line]
    assert len(places) == 2 and all("collective" in place for place in places)


@pytest.mark.long
def test_a_job_outlives_a_pause_of_all_ranks_but_not_of_one():
    with serve_on("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", 2) as server:
        ranks = [rank_process(server, rank) for rank in range(2)]
        assert all(rank.cpu_affinity() == psutil.Process().cpu_affinity() for rank in ranks)
        with server.post("/v1/completions", {**ENDLESS, "max_tokens": 60, "stream": True}) as response:
            stream = events(response)
            next(stream)
            for rank in ranks:
                rank.suspend()
            time.sleep(TIMEOUT + 1)
            for rank in ranks:
                rank.resume()
            assert list(stream)[-1]["choices"][0]["finish_reason"] == "length"
        ranks[1].suspend()
        try:
            ranks[0].wait(60)
            assert server.process.wait(60) != 0 and f"rank 1 (process {ranks[1].pid}" in server.log.read_text()
        finally:
            if ranks[1].is_running():
                ranks[1].kill()


def test_a_signal_to_every_rank_still_drains():
    with serve_on(*MPICH, "-np", 2) as server:
        with server.post("/v1/completions", {**ENDLESS, "max_tokens": 60, "stream": True}) as response:
            stream = events(response)
            next(stream)
            for rank in range(2):
                rank_process(server, rank).send_signal(signal.SIGTERM)
            assert list(stream)[-1]["choices"][0]["finish_reason"] == "length"
        assert server.process.wait(60) == 0


def test_a_cluster_can_be_checked():
    done = launch(*OPEN_MPI, "-np", 2, LUNGO, "collectives", "check")
    assert done.returncode == 0 and "2 ranks over mpi, on 1 machine, gave the right results" in done.stdout, done.stderr


@pytest.mark.long
@both_mpis
def test_idle_ranks_leave_their_cores_alone(mpirun):
    with serve_on(*mpirun, "-np", 2) as server:
        with server.post("/v1/completions", {"prompt": "Hi"}) as response:
            response.read()
        time.sleep(10)
        with ThreadPoolExecutor() as pool:
            shares = list(pool.map(lambda rank: rank_process(server, rank).cpu_percent(20), range(2)))
        print(f"idle ranks use {shares}% of a core")
        assert max(shares) < 2


@contextmanager
def two_networks():
    """A namespace for each rank, with one link between them. This machine's own network is left alone."""
    name = f"lungo{os.getpid()}-"
    steps = [
        f"netns add {name}0",
        f"netns add {name}1",
        f"-n {name}0 link add wire type veth peer name wire netns {name}1",
    ]
    for rank in range(2):
        steps += [
            f"-n {name}{rank} {step}"
            for step in (f"addr add 198.51.100.{rank + 1}/30 dev wire", "link set wire up", "link set lo up")
        ]
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True)
        yield name
    finally:
        for rank in range(2):
            subprocess.run(["ip", "netns", "delete", f"{name}{rank}"])


@pytest.mark.long
def test_ranks_in_two_network_namespaces_talk_over_tcp_and_name_a_cut(tmp_path):
    with two_networks() as name:
        script = tmp_path / "place"
        script.write_text(f"""#!/bin/sh
export MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self UCX_NET_DEVICES=wire
exec ip netns exec "{name}$PMI_RANK" "$@"
""")
        script.chmod(0o755)
        apart = [*MPICH, "-np", "2", script]
        tokens = json.loads((TINY / "tokens.json").read_text())
        alone = logits(tmp_path, [], TINY, tokens)
        assert numpy.array_equal(logits(tmp_path, apart, TINY, tokens, "--cp", 2), alone)
        endless = [LUNGO, "bench", TINY, "-p", "0", "-n", "500", "-r", "1000", "--cp", "2", "--timeout", str(TIMEOUT)]
        with subprocess.Popen([*apart, *endless], stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as job:
            try:
                next(line for line in job.stderr if "over mpi" in line)
                time.sleep(1)
                subprocess.run(["ip", "-n", name + "1", "link", "set", "wire", "down"], check=True)
                start = time.monotonic()
                error = next(line for line in job.stderr if line.startswith("lungo: "))
                assert "cut off" in error and time.monotonic() - start < TIMEOUT + 2, error
                assert job.wait(60) != 0
            finally:
                job.terminate()
