"""What other tools make of Lungo's traces."""

import gzip
import json
from collections import defaultdict
from decimal import Decimal

import pytest
from hta.trace_analysis import TraceAnalysis


def slices(trace):
    with gzip.open(trace) as file:
        return [event for event in json.load(file, parse_float=Decimal)["traceEvents"] if event["ph"] == "X"]


def test_holistic_trace_analysis_agrees_with_the_summary_on_a_prefill(record, summarise):
    trace = record(1, "--profile-key", "HTA_NAMES=true")
    summary, analysis = summarise(trace), TraceAnalysis(trace_dir=str(trace.parent))
    assert [step["phase"] for step in summary["steps"]] == ["prefill"]

    (device,) = summary["devices"]
    temporal = analysis.get_temporal_breakdown(visualize=False).iloc[0]
    assert temporal["kernel_time(us)"] == pytest.approx(1000 * device["ms"], rel=0.02)
    assert temporal["compute_time(us)"] == pytest.approx(1000 * device["compute_ms"], rel=0.02)
    assert temporal["idle_time(us)"] == pytest.approx(1000 * device["idle_ms"], rel=0.02)
    assert temporal["non_compute_time(us)"] == 0

    kinds, kernels = analysis.get_gpu_kernel_breakdown(visualize=False, duration_ratio=1, num_kernels=100)
    assert kinds.set_index("kernel_type")["sum"]["COMPUTATION"] == pytest.approx(1000 * device["compute_ms"], rel=0.02)
    ours = defaultdict(float)
    for kernel in summary["kernels"]:
        ours[kernel["name"]] += 1000 * (kernel["stream_ms"] or 0)
    theirs = kernels.set_index("name")["sum (us)"]
    large = [name for name, micros in ours.items() if micros > 0.01 * sum(ours.values())]
    assert len(large) >= 4
    assert {name: theirs[name] for name in large} == pytest.approx({name: ours[name] for name in large}, rel=0.02)


def test_holistic_trace_analysis_finds_the_steps_and_launches_of_a_generation(generation):
    analysis = TraceAnalysis(trace_dir=str(generation.parent))
    assert list(analysis.get_profiler_steps()) == list(range(8))
    assert analysis.get_temporal_breakdown(visualize=False).iloc[0]["compute_time(us)"] > 0
    assert len(analysis.get_gpu_kernel_breakdown(visualize=False)[1]) > 3
    assert len(analysis.get_cuda_kernel_launch_stats(visualize=False)[0]) > 7 * 30


def test_slices_of_a_lane_nest_or_are_disjoint(generation):
    open_ends = defaultdict(list)
    for event in sorted(slices(generation), key=lambda event: (event["ts"], -event["dur"])):
        ends = open_ends[event["pid"], event["tid"]]
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        assert not ends or event["ts"] + event["dur"] <= ends[-1], event
        ends.append(event["ts"] + event["dur"])
    assert len(open_ends) > 3


def gaps_of_steps(trace):
    """Host time is the launches, and the step's three operations less their thunks. No thunk's length adds to it."""
    events = slices(trace)
    steps = [event for event in events if event["cat"] == "user_annotation"]
    thread = steps[0]["tid"]
    own = [event for event in events if event["tid"] == thread or event["args"].get("thread") == thread]
    gaps = []
    for step in steps:
        inside = [event for event in own if step["ts"] <= event["ts"] < step["ts"] + step["dur"]]

        def total(chosen, inside=inside):
            return sum(event["dur"] for event in inside if chosen(event))

        kernel = total(lambda event: event["cat"] == "kernel")
        idle = total(lambda event: event["name"].startswith("wait for"))
        host = total(lambda event: event["name"] in ("dispatch", "prepare", "run", "deliver"))
        host -= total(lambda event: event["cat"] == "cpu_op" and "kernel" in event["args"])
        gaps.append(float(abs(1 - (kernel + idle + host) / step["dur"])))
    print(f"median gap {sorted(gaps)[len(gaps) // 2]:.2%}, largest {max(gaps):.2%}")
    return gaps


@pytest.mark.long
def test_kernel_idle_and_host_time_add_up_to_each_step(record):
    """Unrecorded work shows in the same step of both runs. A thread that lost its CPU between two slices does not."""
    both = zip(gaps_of_steps(record(200)), gaps_of_steps(record(200)), strict=True)
    assert [(number, gaps) for number, gaps in enumerate(both) if min(gaps) > 0.02] == []


@pytest.mark.long
def test_a_gigabyte_needs_no_more_than_256_mb_of_heap(generation, lungo, summarise, tmp_path):
    events = slices(generation)
    length = max(event["ts"] + event["dur"] for event in events) - min(event["ts"] for event in events) + 1
    ids = 1 + max(event["args"].get("External id", 0) for event in events)
    big, copies = tmp_path / "big.json", 0
    with big.open("w") as file:
        file.write('{"traceEvents": [{}')
        while file.tell() < 1 << 30:
            for event in events:
                moved = {**event, "ts": event["ts"] + copies * length, "args": dict(event["args"])}
                if "External id" in moved["args"]:
                    moved["args"]["External id"] += copies * ids
                file.write(",\n" + json.dumps(moved, default=float, separators=(",", ":")))
            copies += 1
        file.write("]}")
    one, all_copies = summarise(generation), summarise(big, heap="256m")
    assert all_copies["devices"][0]["compute_ms"] == pytest.approx(copies * one["devices"][0]["compute_ms"])
    assert all_copies["kernels"][0]["gb_per_s"] == pytest.approx(one["kernels"][0]["gb_per_s"])
    lungo("trace", "diff", big, generation, heap="256m")
    lungo("trace", "report", big, heap="256m")
    lungo("trace", "merge", big, generation, "-o", tmp_path / "merged.json", heap="256m")
    for file in tmp_path.iterdir():
        file.unlink()
