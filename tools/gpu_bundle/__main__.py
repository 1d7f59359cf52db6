"""Runs Lungo's checks and benchmarks on this machine's NVIDIA GPU. Needs PyTorch and transformers, and no network."""

import argparse
import signal
import sys
import tempfile
import time
from pathlib import Path

from gpu_bundle.report import Report
from gpu_bundle.schedule import BIG_MODEL, STAGES, run_stages
from gpu_bundle.settings import Settings
from gpu_bundle.unpack import unpack

PREPARE = "prepare"


def parse_arguments() -> argparse.Namespace:
    names = [stage.name for stage in STAGES if stage is not BIG_MODEL]
    parser = argparse.ArgumentParser(prog="python3 BUNDLE", description=__doc__)
    parser.add_argument("out", type=Path, help="gets log.txt, results.json and plans.txt")
    parser.add_argument(
        "stages",
        nargs="*",
        help=f"some of {', '.join(names)} (default: all); or {PREPARE}, which only unpacks and makes the big model",
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "lungo-bundle"),
        help="where to unpack; it is kept, and a later run reuses its models and kernels (default: %(default)s)",
    )
    parser.add_argument("--stand-in", type=Path, metavar="FOLDER", help="run tiny shapes on the tests' stand-in")
    parser.add_argument("--device", default="cuda", help="Lungo's --device (default: %(default)s)")
    parser.add_argument("--flags", default="", help="more flags for plans and benchmark, as in --flags='-ub 4096'")
    parser.add_argument("--tests", default="", metavar="REGEX", help="only the test classes whose names have a match")
    parser.add_argument("--seconds", type=int, help="the time limit of every stage, in place of its own")
    arguments = parser.parse_intermixed_args()
    for name in arguments.stages:
        if name not in (*names, PREPARE):
            parser.error(f"'{name}' is not a stage. Use {', '.join(names)} or {PREPARE}.")
    if arguments.stand_in and not arguments.stand_in.is_dir():
        parser.error(f"{arguments.stand_in} is not a folder. Build the stand-in first.")
    arguments.stages = [BIG_MODEL.name if name == PREPARE else name for name in arguments.stages or names]
    return arguments


def main() -> int:
    start = time.monotonic()
    arguments = parse_arguments()
    # Unwinding ends the stages, whose process groups a signal to this one does not reach.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    settings = Settings(
        work=arguments.work.resolve(),
        stand_in=arguments.stand_in.resolve() if arguments.stand_in else None,
        device=arguments.device,
        flags=arguments.flags,
        tests=arguments.tests,
    )
    unpack(Path(__file__).resolve().parent.parent, settings)
    report = Report(arguments.out, settings)
    run_stages(arguments.stages, settings, arguments.seconds, report)
    print(f"\nFor commands of your own: {settings.lungo}, and {settings.big_model} once it is made.")
    print(report.table())
    print(f"{'PASSED' if report.passed else 'FAILED'} in {time.monotonic() - start:.0f} s")
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main())
