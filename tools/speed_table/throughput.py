"""The rows that `lungo bench` measures: prefill, decode and four requests at once, and what tuning adds to them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from peer import LlamaCpp
from speed_table.footprint import footprint
from speed_table.lungo import Work, bench, tuned_for, untuned_rate
from speed_table.machine import read_bandwidth
from speed_table.peers import Ik, Mainline
from speed_table.results import Result
from speed_table.rounds import Trial, alternate, first_pass

OFF_AND_ON = (0, 1)


def rivals(work: Work, llama_cpp: LlamaCpp, ik: LlamaCpp) -> dict[str, Trial]:
    repacks: tuple[int, ...] = OFF_AND_ON
    if work.depth:
        # Repacking changes only the weights' products, which are the same at any depth. This saves two fills.
        options = {peer.name: peer for peer in (Ik(ik, 1, repack) for repack in OFF_AND_ON)}
        shallow = {name: partial(peer.rate, replace(work, depth=0)) for name, peer in options.items()}
        repacks = (options[first_pass(shallow, run_offs=2)[0]].repack,)
    peers: list[Mainline | Ik] = [Mainline(llama_cpp, flash) for flash in OFF_AND_ON]
    peers += [Ik(ik, flash, repack) for flash in OFF_AND_ON for repack in repacks]
    return {peer.name: partial(peer.rate, work) for peer in peers}


@contextmanager
def lungo_trials(work: Work, tuned: bool) -> Iterator[dict[str, Trial]]:
    untuned: dict[str, Trial] = {"Lungo": partial(untuned_rate, work)}
    if not tuned:
        yield untuned
        return
    with tuned_for(work) as environment:
        yield {"tuned": partial(bench, work, environment), **untuned}


def against(work: Work, name: str, baseline: Trial, rounds: int, tuned: bool) -> Result:
    decodes_alone = work.generated > 0 and work.parallel == 1
    sustained: list[float] = []

    def best_read() -> float:
        best, steady = read_bandwidth(work.threads)
        sustained.append(steady)
        return best

    with lungo_trials(work, tuned) as trials:
        if decodes_alone:
            trials["bandwidth"] = best_read
        figures = alternate(trials | {name: baseline}, rounds)
    result = Result(figures["Lungo"], figures[name], name)
    if decodes_alone:
        result.bandwidth, result.sustained = figures["bandwidth"], sustained
        result.step_bytes = footprint(work.model).bytes_at(work.depth + work.generated // 2)
    if tuned:
        result.tuned, result.untuned = figures["tuned"], figures["Lungo"]
    return result


def against_peer(work: Work, llama_cpp: LlamaCpp, ik: LlamaCpp, rounds: int, tuned: bool) -> Result:
    trials = rivals(work, llama_cpp, ik)
    winner, figures = first_pass(trials, run_offs=1 if work.depth else 2)
    return replace(against(work, winner, trials[winner], rounds, tuned), first_pass=figures)


def against_one_request(work: Work, rounds: int, tuned: bool) -> Result:
    return against(work, "one request", partial(untuned_rate, replace(work, parallel=1)), rounds, tuned)


def with_tuning(earlier: Result, work: Work, rounds: int) -> Result:
    """Adds to a row of an earlier sitting, without running its peer again."""
    with lungo_trials(work, tuned=True) as trials:
        figures = alternate(trials, rounds)
    return replace(earlier, tuned=figures["tuned"], untuned=figures["Lungo"])
