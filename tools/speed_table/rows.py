"""What the table holds: each row's work and its targets."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    PREFILL = auto()
    DECODE = auto()
    FOUR_REQUESTS = auto()
    REWRITE = auto()
    FREE_PROSE = auto()
    LAUNCH = auto()
    TRIMMED_LAUNCH = auto()
    MEMORY = auto()


@dataclass(frozen=True)
class Lengths:
    """In tokens. The depth is a multiple of the prompt, because `llama-sweep-bench` moves a prompt at a time."""

    prompt: int
    decode: int
    depth: int
    reply: int


FULL = Lengths(prompt=512, decode=128, depth=4096, reply=500)
REHEARSAL = Lengths(prompt=64, decode=8, depth=192, reply=24)
LAUNCH_PROMPT_TOKENS = 16


@dataclass(frozen=True)
class Row:
    kind: Kind
    size: str
    weights: str
    vnni_target: float | None
    avx2_target: float | None
    share_target: float | None = None
    deep: bool = False
    # Five is every program's default. One keeps the table within hours, and is enough where it lasts for seconds.
    repeats: int = 1

    @property
    def name(self) -> str:
        kind = self.kind.name.lower().replace("_", "-")
        return f"{'deep-' if self.deep else ''}{kind}-{self.size}-{self.weights}"

    @property
    def against_peer(self) -> bool:
        return self.kind in (Kind.PREFILL, Kind.DECODE)

    @property
    def tunable(self) -> bool:
        return self.against_peer or self.kind is Kind.FOUR_REQUESTS

    @property
    def lower_is_better(self) -> bool:
        return self.kind in (Kind.LAUNCH, Kind.TRIMMED_LAUNCH, Kind.MEMORY)

    def target(self, vnni: bool) -> float | None:
        return self.vnni_target if vnni else self.avx2_target

    def work(self, lengths: Lengths) -> str:
        depth = f" at depth {lengths.depth:,}" if self.deep else ""
        return {
            Kind.PREFILL: f"Prefill {lengths.prompt}{depth}",
            Kind.DECODE: f"Decode {lengths.decode}{depth}",
            Kind.FOUR_REQUESTS: "Four requests decoding",
            Kind.REWRITE: "Rewrite, with speculation",
            Kind.FREE_PROSE: "Free prose, with speculation",
            Kind.LAUNCH: "Launch to first token",
            Kind.TRIMMED_LAUNCH: "Launch to first token, peer trimmed",
            Kind.MEMORY: "Peak resident memory",
        }[self.kind]


# Cheapest first, which is the order of measuring.
ROWS = (
    Row(Kind.LAUNCH, "1.7B", "Q4_K_M", 1.5, 1.5),
    Row(Kind.TRIMMED_LAUNCH, "1.7B", "Q4_K_M", 1.5, 1.5),
    Row(Kind.DECODE, "135M", "Q8_0", 1.2, 1.2, repeats=5),
    Row(Kind.MEMORY, "1.7B", "Q4_K_M", 1, 1),
    Row(Kind.MEMORY, "1.7B", "Q8_0", 1, 1),
    Row(Kind.PREFILL, "360M", "BF16", 1.1, 1.1),
    Row(Kind.FOUR_REQUESTS, "1.7B", "Q8_0", 3, 2.7),
    Row(Kind.DECODE, "1.7B", "Q4_0", 1, 1.25, share_target=0.85),
    Row(Kind.DECODE, "1.7B", "Q4_K_M", 1, 1.25, share_target=0.85),
    Row(Kind.DECODE, "1.7B", "Q8_0", 1, 1, share_target=0.9),
    Row(Kind.PREFILL, "1.7B", "Q4_0", 1.6, 1.4),
    Row(Kind.PREFILL, "1.7B", "Q4_K_M", 1.6, 1.4),
    Row(Kind.PREFILL, "1.7B", "Q8_0", 1.6, 1.2),
    Row(Kind.REWRITE, "1.7B", "Q8_0", 1.5, 1.5),
    Row(Kind.FREE_PROSE, "1.7B", "Q8_0", 0.97, 0.97),
    Row(Kind.DECODE, "1.7B", "BF16", 1, 1, share_target=0.9),
    Row(Kind.DECODE, "360M", "Q8_0", 1.2, 1.2, deep=True),
    Row(Kind.PREFILL, "360M", "Q4_K_M", 1.3, 1.2, deep=True),
    Row(Kind.PREFILL, "1.7B", "Q4_K_M", 1.3, 1.2, deep=True),
)

READING_ORDER = sorted(ROWS, key=lambda row: (row.kind.value, row.deep, row.size != "1.7B", row.name))
