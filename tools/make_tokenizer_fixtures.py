"""Trains small tokenizers and records what the reference libraries make of awkward texts.

Writes text/src/test/resources/tokenizers: `texts.json`, and a folder per tokenizer whose `expected.json` has, for each
text, the ids without special tokens and the decoded text where that differs from the input. The embedders' folders
also have `more.json`, with further texts and a framed pair.
"""

import io
import json
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any

import sentencepiece
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as pre
from transformers import AutoTokenizer

OUT = Path(__file__).resolve().parent.parent / "text/src/test/resources/tokenizers"
SPECIAL = ["<unk>", "<s>", "</s>", "<|im_end|>"]

CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD = r"[^\r\n\p{L}\p{N}]?"
UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
SPACE = r"\s*[\r\n]+|\s+(?!\S)|\s+"
SIGNS = r" ?[^\s\p{L}\p{N}]+"
PATTERNS = {
    "llama3": [rf"{CONTRACTION}|{LEAD}\p{{L}}+|\p{{N}}{{1,3}}|{SIGNS}[\r\n]*|{SPACE}"],
    "qwen2": [rf"{CONTRACTION}|{LEAD}\p{{L}}+|\p{{N}}|{SIGNS}[\r\n]*|{SPACE}"],
    "qwen35": [rf"{CONTRACTION}|{LEAD}[\p{{L}}\p{{M}}]+|\p{{N}}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{SPACE}"],
    "tekken": [rf"{LEAD}{UPPER}*{LOWER}+|{LEAD}{UPPER}+{LOWER}*|\p{{N}}|{SIGNS}[\r\n/]*|{SPACE}"],
    "o200k": [
        rf"{LEAD}{UPPER}*{LOWER}+{CONTRACTION}?|{LEAD}{UPPER}+{LOWER}*{CONTRACTION}?"
        rf"|\p{{N}}{{1,3}}|{SIGNS}[\r\n/]*|{SPACE}"
    ],
    "deepseek3": [
        r"\p{N}{1,3}",
        "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
        r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
        rf"| ?[\p{{P}}\p{{S}}]+[\r\n]*|{SPACE}",
    ],
}

# Short strings on either side of the distinctions that splitting rules draw.
FRAGMENTS = [
    *[" ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u0085", "\u001c"],
    *["'s", "'S", "'ſ", "'LL", "the", "The", "HTTP", "a", "aaa", "1", "2345", "²"],
    *["é", "e\u0301", "中文", "😀", ".", "/", "</think>"],
]
HANDWRITTEN = [
    *["", " ", "   ", "\n\n", "Hello world", " Hello  world ", "it's THEY'LL x'ſa", "camelCaseHTTPServer"],
    *["1234567 3.14", "a  1", "٣٤ Ⅷ ²", "a \n\n  b\t\r\n", "./a//\n/b", "x\u200b\u180e\u2003y", "\x00\x04\x7f"],
    *["नमस्ते", "한글 かな 中文", "👩\u200d👩\u200d👧 𐐀𐐨", "ﬁ ǅ İı K", "e\u0323\u0301 é", "▁a▁▁b", "Ġa <0x0A>", "\ufffd"],
    *["<s>", "<s>a</s>b", "<s> a </s> b", "a<|im_end|>\n<|im_end", "<unk></s></s>", "<<s>>", "a</think> b"],
    *["a  <left>  b", "a  <right>  b", "<right>    <left>", "a word, sword word_ word", "ﬁx fix", "a    b     c"],
    *["a <think> b<think>", "<think>a"],
]


def mixtures(count: int, length: int, seed: int) -> list[str]:
    rng = random.Random(seed)
    return ["".join(rng.choices(FRAGMENTS, k=length)) for _ in range(count)]


TEXTS = HANDWRITTEN + mixtures(30, 12, seed=1)
CORPUS = mixtures(2000, 12, seed=2) + ["Hello world, camelCase 1234567"] * 40


def train(pre_tokenizer: Any, alphabet: list[str], special: list[str]) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """Trains without splitting, so that merges cross word boundaries and a wrong split changes the ids."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizer
    trainer = trainers.BpeTrainer(
        vocab_size=640, initial_alphabet=alphabet, special_tokens=special, show_progress=False
    )
    tokenizer.train_from_iterator(CORPUS, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    return model["vocab"], [(left, right) for left, right in model["merges"]]


def assemble(model: Any, normalizer: Any, pre_tokenizer: Any, decoder: Any, template: str | None = None) -> Any:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer, tokenizer.decoder = normalizer, pre_tokenizer, decoder
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.add_tokens([AddedToken("</think>", normalized=False)])
    if template:
        frame = processors.TemplateProcessing(single=template, special_tokens=[("<s>", 1), ("</s>", 2)])
        byte_level = isinstance(decoder, decoders.ByteLevel)
        tokenizer.post_processor = processors.Sequence([processors.ByteLevel(), frame]) if byte_level else frame
    return tokenizer


def byte_level_tokenizers() -> dict[str, Any]:
    to_bytes = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    vocab, merges = train(to_bytes, pre.ByteLevel.alphabet(), SPECIAL)
    # No merge leads to "camel", so only a look-up of the whole word finds it.
    for token in ["camel", "</think>"]:
        vocab.setdefault(token, len(vocab))

    def build(steps: list[Any], normalizer: Any = None, template: str | None = None, whole_words: bool = False) -> Any:
        model = models.BPE(vocab, merges, ignore_merges=whole_words)
        return assemble(model, normalizer, pre.Sequence(steps), decoders.ByteLevel(), template)

    def splits(family: str) -> list[Any]:
        return [*(pre.Split(Regex(pattern), "isolated") for pattern in PATTERNS[family]), to_bytes]

    gpt2 = pre.ByteLevel(add_prefix_space=False)
    made = {
        "gpt2": build([gpt2]),
        "smollm": build([pre.Digits(individual_digits=True), gpt2]),
        "llama3": build(splits("llama3"), template="<s> $A", whole_words=True),
        "tekken": build(splits("tekken"), template="<s> $A", whole_words=True),
        **{family: build(splits(family)) for family in ["qwen2", "qwen35", "o200k", "deepseek3"]},
        "unsplit": build([to_bytes], whole_words=True),
        "prefix-space": build([pre.Punctuation("contiguous"), pre.Digits(), pre.ByteLevel()], template="<s> $A </s>"),
        "split-behaviors": build(
            [
                pre.Split(Regex(r"\t|^a|S$"), "removed"),
                pre.Split(Regex(r"(?=H)|[\p{Han}&&[^中]]"), "merged_with_next"),
                pre.Split(Regex(r"[\p{L}\d]{2,3}"), "merged_with_previous", invert=True),
                to_bytes,
            ],
            normalizers.Sequence([normalizers.NFC(), normalizers.Replace(Regex(" {2,}"), " ")]),
        ),
        "added-tokens": build([gpt2], normalizers.NFKC()),
    }
    made["added-tokens"].add_tokens(
        [
            AddedToken("<left>", lstrip=True, normalized=False),
            AddedToken("<right>", rstrip=True, normalized=False),
            AddedToken("word", single_word=True, normalized=False),
            AddedToken("fix", normalized=True),
            AddedToken("<think>", normalized=True),
            AddedToken("   ", normalized=True),
            AddedToken("    ", normalized=True),
        ]
    )
    # Like SmolLM2's, this vocabulary lacks some bytes.
    vocab, merges = train(to_bytes, [], SPECIAL)
    made["missing-bytes"] = assemble(models.BPE(vocab, merges), None, gpt2, decoders.ByteLevel())
    return made


def piece_tokenizers() -> dict[str, Any]:
    byte_tokens = [f"<0x{value:02X}>" for value in range(256)]
    vocab, merges = train(pre.Metaspace(split=False), [], SPECIAL + byte_tokens)
    to_spaces = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    stripping = decoders.Sequence([*to_spaces, decoders.Strip(" ", 1, 0)])
    to_metaspace = normalizers.Replace(" ", "▁")

    def build(normalizer: Any, pre_tokenizer: Any, decoder: Any, byte_fallback: bool = True) -> Any:
        model = models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=byte_fallback)
        return assemble(model, normalizer, pre_tokenizer, decoder, "<s> $A")

    made = {
        "llama2": build(normalizers.Sequence([normalizers.Prepend("▁"), to_metaspace]), None, stripping),
        "mistral": build(None, pre.Metaspace(prepend_scheme="first", split=False), stripping),
        "gemma": build(to_metaspace, pre.Split(" ", "merged_with_previous"), decoders.Sequence(to_spaces)),
        "unknowns": build(None, pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()]), decoders.Metaspace(), False),
    }
    made["llama2"].add_tokens([AddedToken("<think>", normalized=True)])
    made["gemma"].add_tokens([AddedToken("▁▁", normalized=False)])
    return made


def write(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


def write_expected(name: str, size: int, framed: list[int], answers: list[tuple[list[int], str] | None]) -> None:
    cases = [
        answer and {"ids": answer[0]} | ({} if answer[1] == text else {"decoded": answer[1]})
        for text, answer in zip(TEXTS, answers, strict=True)
    ]
    write(OUT / name / "expected.json", {"size": size, "framedHello": framed, "cases": cases})


def record(name: str, tokenizer: Any, config: dict[str, Any] | None = None) -> None:
    write(OUT / name / "tokenizer.json", json.loads(tokenizer.to_str()))
    if config is not None:
        write(OUT / name / "tokenizer_config.json", config)
        tokenizer = AutoTokenizer.from_pretrained(OUT / name).backend_tokenizer
    encoded = [tokenizer.encode(text, add_special_tokens=False).ids for text in TEXTS]
    write_expected(
        name,
        tokenizer.get_vocab_size(),
        tokenizer.encode("Hello").ids,
        [(ids, tokenizer.decode(ids, skip_special_tokens=False)) for ids in encoded],
    )


def record_sentencepiece(name: str, byte_fallback: bool, dummy_prefix: bool) -> None:
    """Writes the vocabulary as GGUF holds it: SentencePiece and GGUF number the types of token alike."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=model,
        model_type="bpe",
        vocab_size=560,
        byte_fallback=byte_fallback,
        add_dummy_prefix=dummy_prefix,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        split_by_unicode_script=False,
        split_by_whitespace=False,
        minloglevel=2,
    )
    pieces = sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).pieces
    vocabulary = {
        "tokens": [piece.piece for piece in pieces],
        "scores": [piece.score for piece in pieces],
        "types": [piece.type for piece in pieces],
        "addSpacePrefix": dummy_prefix,
    }
    write(OUT / name / "vocabulary.json", vocabulary)
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())

    def answer(text: str) -> tuple[list[int], str] | None:
        if any(token in text for token in SPECIAL[:3]):
            return None  # SentencePiece never reads a control token from text.
        ids = processor.encode(text)
        return ids, processor.decode(ids).replace(" ⁇ ", "<unk>")

    write_expected(name, len(pieces), processor.encode("Hello", add_bos=True), [answer(text) for text in TEXTS])


# What the normalisers of BERT and SentencePiece treat specially.
MORE_TEXTS = [
    *["ΟΔΟΣ İ Été", "a\ue000b\u00adc\ufffdd\u0378e", "the中the\U0002b820the\U00020000", "a$a+a€a«a»a¿a_a"],
    *["a" * 100, "a" * 101, "the☃the ☃☃", "a▁the ##the", "a[SEP]the [CLS]", "Hello, the world. 's ?"],
    *["ａ\u0301 ａ\u0301\u0301", "ﬁ\u0301the", "\u0600ﬁ a\u200bthe\u3000a\r\na", "a\u093e\u20dd", "\u2003 the \u2003"],
]
# A few of NFKC's rules: the whole table takes 240 KB.
REPLACEMENTS = {"ﬁ": "fi", "ａ": "a", "²": "2", "e\u0301": "é", "\u001c": "", "＜": "<", "＞": ">"} | dict.fromkeys(
    "\t\n\r\u00a0\u200b\u3000", " "
)


def train_unigram() -> tuple[list[tuple[str, float]], bytes]:
    """Returns pieces in XLM-RoBERTa's order, and the compiled REPLACEMENTS."""

    def codes(text: str) -> str:
        return " ".join(f"{ord(character):X}" for character in text)

    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as rules:
        rules.writelines(f"{codes(old)}\t{codes(new)}\n" for old, new in REPLACEMENTS.items())
        rules.flush()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*CORPUS, *["< / > οδοσ ΟΔΟΣ i\u0307 fi e ? $ «"] * 40]),
            model_writer=model,
            vocab_size=200,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_tsv=rules.name,
            num_threads=1,
            minloglevel=2,
        )
    proto = sentencepiece_model_pb2.ModelProto.FromString(model.getvalue())
    pieces = [(piece.piece, piece.score) for piece in proto.pieces[3:]]
    control = [(token, 0.0) for token in ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]]
    return control + pieces, proto.normalizer_spec.precompiled_charsmap


def embedder_tokenizers() -> dict[str, Any]:
    scored, charsmap = train_unigram()
    stems = sorted({piece.lstrip("▁") for piece, _ in scored[5:]} - {""})
    control = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [*control, *stems, "#", *(f"##{stem}" for stem in [*stems, "▁"])]
    named = [("[CLS]", 2), ("[SEP]", 3)]

    def finish(model: Any, special: list[str], normalizer: Any, splitter: Any, frame: Any, decoder: Any) -> Any:
        tokenizer = Tokenizer(model)
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
        tokenizer.post_processor, tokenizer.decoder = frame, decoder
        tokenizer.add_special_tokens(special)
        return tokenizer

    def word_piece(normalizer: Any, splitter: Any, frame: Any, cleanup: bool = True) -> Any:
        model = models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]")
        return finish(model, control, normalizer, splitter, frame, decoders.WordPiece(cleanup=cleanup))

    def unigram(steps: list[Any], splitter: Any) -> Any:
        normalizer = normalizers.Sequence([normalizers.Precompiled(charsmap), *steps])
        frame = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        special = [token for token, _ in scored[:5]]
        return finish(models.Unigram(scored, 3), special, normalizer, splitter, frame, decoders.Metaspace())

    template = processors.TemplateProcessing("[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", named)
    swapped = processors.TemplateProcessing("$A:1 [SEP]", "$B [SEP]:2 $A:1", named)
    folding = normalizers.Sequence([normalizers.NFD(), normalizers.Lowercase(), normalizers.StripAccents()])
    bert = pre.BertPreTokenizer()
    return {
        "bert": word_piece(normalizers.BertNormalizer(), bert, template),
        "bert-cased": word_piece(
            normalizers.BertNormalizer(lowercase=False), bert, processors.BertProcessing(named[1], named[0])
        ),
        "word-edges": word_piece(folding, pre.Whitespace(), swapped, cleanup=False),
        "xlm-roberta": unigram([], pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()])),
        "unigram-spaces": unigram([normalizers.Prepend(" ")], pre.Metaspace(prepend_scheme="never")),
        "unigram-stripped": unigram([normalizers.Strip(left=False)], pre.Metaspace()),
    }


def record_embedder(name: str, tokenizer: Any, config: dict[str, Any] | None = None) -> None:
    record(name, tokenizer, config)
    if config is not None:
        tokenizer = AutoTokenizer.from_pretrained(OUT / name).backend_tokenizer
    pair = tokenizer.encode("Hello", "the world")
    more = {
        "ids": {text: tokenizer.encode(text, add_special_tokens=False).ids for text in MORE_TEXTS},
        "helloSegments": tokenizer.encode("Hello").type_ids,
        "pairIds": pair.ids,
        "pairSegments": pair.type_ids,
    }
    write(OUT / name / "more.json", more)


def record_embedders() -> None:
    made = embedder_tokenizers()
    for name, tokenizer in made.items():
        record_embedder(name, tokenizer)
    settings = {"do_lower_case": False, "strip_accents": True, "tokenize_chinese_chars": False}
    record_embedder("config-bert", made["bert"], {"tokenizer_class": "BertTokenizer"} | settings)
    record_embedder("config-bert-defaults", made["bert-cased"], {"tokenizer_class": "BertTokenizerFast"})
    record_embedder("config-xlm-roberta", made["unigram-spaces"], {"tokenizer_class": "XLMRobertaTokenizer"})


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    write(OUT / "texts.json", TEXTS)
    made = byte_level_tokenizers() | piece_tokenizers()
    for name, tokenizer in made.items():
        record(name, tokenizer)

    record("config-llama", made["llama2"], {"tokenizer_class": "LlamaTokenizer", "add_bos_token": False})
    record("config-llama-legacy", made["mistral"], {"tokenizer_class": "LlamaTokenizerFast", "legacy": True})
    size = made["qwen2"].get_vocab_size()
    added = {
        "2": {"content": "</s>", "rstrip": True, "normalized": False, "special": True},
        str(size): {"content": "<left>", "lstrip": True, "normalized": False, "special": False},
    }
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "added_tokens_decoder": added, "pad_token": "<right>"}
    record("config-added", made["qwen2"], config | {"bos_token": "<s>", "add_bos_token": True})

    record_sentencepiece("scored", byte_fallback=True, dummy_prefix=True)
    record_sentencepiece("scored-unknowns", byte_fallback=False, dummy_prefix=False)
    record_embedders()


if __name__ == "__main__":
    main()
