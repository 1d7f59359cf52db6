"""Times replies with and without speculation, and fails if their tokens differ. Run nothing else meanwhile."""

import argparse
import json
import sys
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import median, median_low

from peer import LUNGO, ROOT, run

REPLY_TOKENS = 500
WORDS_PER_MISTAKE = 40


@dataclass(frozen=True)
class Work:
    name: str
    prompt: str
    original: str = ""


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: list[int]
    rate: float
    drafted: int
    accepted: int


def rewrite() -> Work:
    """Asks for corrected spelling, because a small model that is told to replace words just copies them."""
    words = (ROOT / "fixtures/real/prose.txt").read_text(encoding="utf-8").split(" ")
    for start in range(WORDS_PER_MISTAKE // 2, len(words) - WORDS_PER_MISTAKE, WORDS_PER_MISTAKE):
        at = next(i for i in range(start, len(words)) if len(words[i]) >= 6 and words[i].isalpha())
        word = words[at]
        words[at] = word[:-3] + word[-2] + word[-3] + word[-1]
    text = " ".join(words)
    return Work("rewrite", f"Correct the spelling mistakes in this text, and change nothing else:\n\n{text}", text)


def free_prose() -> Work:
    return Work("free prose", "Write a long story about a lighthouse keeper who receives an unexpected letter.")


def edits(original: str, rewritten: str) -> int:
    """The places where words differ, apart from the end at which a reply is cut off."""
    changes = SequenceMatcher(None, original.split(), rewritten.split(), autojunk=False).get_opcodes()
    return sum(change[0] != "equal" for change in changes[:-1])


def reply(model: str, work: Work, threads: int, *switches: str) -> Reply:
    settings = ["-n", str(REPLY_TOKENS), "-t", str(threads), "--temp", "0", "--json", *switches]
    result = json.loads(run(LUNGO, "run", model, *settings, work.prompt))
    if len(result["tokens"]) < REPLY_TOKENS // 4:
        sys.exit(f"The {work.name} ended after {len(result['tokens'])} tokens, too few to time. Use a larger model.")
    timings = result["timings"]
    return Reply(
        result["text"],
        result["tokens"],
        timings["decode_tokens_per_second"],
        timings["drafted_tokens"],
        timings["accepted_tokens"],
    )


def compare(model: str, work: Work, threads: int, rounds: int) -> None:
    """Prints one row of the table. The two take turns, since machines drift."""
    plain, drafting = [], []
    for _ in range(rounds):
        plain.append(reply(model, work, threads, "--no-speculation"))
        drafting.append(reply(model, work, threads))
        if drafting[-1].tokens != plain[-1].tokens:
            sys.exit(f"Speculation changed the {work.name}:\n{plain[-1].tokens}\n{drafting[-1].tokens}")
    ratios = [a.rate / b.rate for a, b in zip(drafting, plain, strict=True)]
    cells = [
        work.name,
        str(len(plain[0].tokens)),
        str(edits(work.original, plain[0].text)) if work.original else "",
        f"{median_low(r.accepted for r in drafting)} of {median_low(r.drafted for r in drafting)}",
        f"{median(r.rate for r in drafting):.1f}",
        f"{median(r.rate for r in plain):.1f}",
        f"**{median(ratios):.2f}** ({min(ratios):.2f} to {max(ratios):.2f})",
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a chat model, as `lungo run` takes it")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    print("| Work | Tokens | Edits | Drafts accepted | With, tokens/s | Without, tokens/s | Ratio (range) |")
    print("|---|---|---|---|---|---|---|")
    for work in (rewrite(), free_prose()):
        compare(options.model, work, options.threads, options.rounds)


if __name__ == "__main__":
    main()
