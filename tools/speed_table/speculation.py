"""The rows that time replies with and without speculation. They fail if the tokens differ."""

import sys
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median_low

from peer import ROOT
from speed_table.lungo import Reply, reply
from speed_table.results import Result
from speed_table.rounds import alternate

WORDS_PER_MISTAKE = 40
STORY = "Write a long story about a lighthouse keeper who receives an unexpected letter."


def prose() -> str:
    return (ROOT / "fixtures/real/prose.txt").read_text(encoding="utf-8")


def misspelt_prose() -> str:
    words = prose().split(" ")
    for start in range(WORDS_PER_MISTAKE // 2, len(words) - WORDS_PER_MISTAKE, WORDS_PER_MISTAKE):
        at = next(i for i in range(start, len(words)) if len(words[i]) >= 6 and words[i].isalpha())
        word = words[at]
        words[at] = word[:-3] + word[-2] + word[-3] + word[-1]
    return " ".join(words)


def edits(original: str, rewritten: str) -> int:
    """The places where words differ, apart from the end at which a reply is cut off."""
    changes = SequenceMatcher(None, original.split(), rewritten.split(), autojunk=False).get_opcodes()
    return sum(change[0] != "equal" for change in changes[:-1])


def compare(model: Path, threads: int, tokens: int, rounds: int, prompt: str) -> tuple[Result, str]:
    """Also gives the reply's text."""
    replies: list[Reply] = []

    def rate(*switches: str) -> float:
        answer = reply(model, threads, tokens, *switches, prompt)
        if answer.rate is None or len(answer.tokens) < tokens // 4:
            sys.exit(f"{model.name} ended its reply after {len(answer.tokens)} tokens, too few to time.")
        if replies and answer.tokens != replies[0].tokens:
            sys.exit(f"Replies with and without speculation differ:\n{replies[0].tokens}\n{answer.tokens}")
        replies.append(answer)
        return answer.rate

    figures = alternate({"with": rate, "without": lambda: rate("--no-speculation")}, rounds)
    drafting = replies[::2]
    accepted, drafted = median_low(r.accepted for r in drafting), median_low(r.drafted for r in drafting)
    note = f"{len(replies[0].tokens)} tokens, {accepted} of {drafted} drafts accepted"
    return Result(figures["with"], figures["without"], "without speculation", note=note), replies[0].text


def rewrite(model: Path, threads: int, tokens: int, rounds: int) -> Result:
    """Asks for corrected spelling, because a small model that is told to replace words just copies them."""
    original = misspelt_prose()
    prompt = f"Correct the spelling mistakes in this text, and change nothing else:\n\n{original}"
    result, text = compare(model, threads, tokens, rounds, prompt)
    result.note += f", {edits(original, text)} edits"
    return result


def free_prose(model: Path, threads: int, tokens: int, rounds: int) -> Result:
    return compare(model, threads, tokens, rounds, STORY)[0]
