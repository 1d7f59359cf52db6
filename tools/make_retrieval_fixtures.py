"""Writes fixtures/retrieval: what `sentence-transformers` gives for seeded and real embedders and rerankers."""

import json
import shutil
import zlib
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
import transformers
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from fixture_gguf import Floats
from fixture_gguf_families import begin, begin_decoder, finish, gguf_tensors
from make_family_fixtures import BASE, draw_weights, empty, fill
from make_model_fixtures import FIXTURES, Variant, logits_of, write_json, write_text_files

FOLDER = FIXTURES / "retrieval"
QUERY = "Why is the sky blue?"
LONG = "In the evening the light crosses more air, and the red that is left colours the clouds. "
TEXTS = [
    "The air scatters the short waves of light more than the long ones.",
    "Bread rises because yeast turns sugar into gas.",
    "sky",
    "Le ciel est bleu parce que l'air diffuse la lumière.",
    "空が青いのは、空気が光を散乱させるからです。",
    "  Two   spaces,\ta tab,\nCAPITALS, naïve café and 3.14159! ",
    LONG * 4,
]
REAL_EMBEDDERS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "intfloat/e5-small-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]
REAL_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# The last of these is beyond every model's limit.
ALL_TEXTS = [*TEXTS, LONG * 40]
CHARACTERS = "abcdefghijklmnopqrstuvwxyz.,?"
WORDS = ["the", "sky", "light", "air", "is", "more", "blue"]
ENCODER = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "layer_norm_eps": 0.02,
}
POSITIONS = 384
POOLINGS = {"mean_tokens": gguf.PoolingType.MEAN, "cls_token": gguf.PoolingType.CLS, "lasttoken": gguf.PoolingType.LAST}
JUDGE = (
    "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query "
    "and the Instruct provided. "
    'Note that the answer can only be "yes" or "no".<|im_end|>\n<|im_start|>user\n'
    "<Instruct>: Given a web search query, retrieve relevant passages that answer the query\n"
    "<Query>: {query}\n<Document>: {document}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
)


def word_pieces() -> Any:
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *CHARACTERS, *(f"##{c}" for c in CHARACTERS)]
    return transformers.BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}, model_max_length=POSITIONS)


def unigrams() -> Any:
    pieces = [*(f"▁{word}" for word in WORDS), "▁", *CHARACTERS]
    scored = [(piece, 0.0) for piece in ("<s>", "<pad>", "</s>", "<unk>")] + [
        (piece, -3 - i / 10) for i, piece in enumerate(pieces)
    ]
    return transformers.XLMRobertaTokenizer(vocab=[*scored, ("<mask>", 0.0)], model_max_length=POSITIONS)


def add_encoder_vocabulary(writer: Any, tokenizer: Any, config: Any) -> None:
    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    special = tokenizer.all_special_tokens
    if config.model_type == "bert":
        writer.add_tokenizer_model("bert")
        writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else f"▁{t}" for t in tokens])
    else:
        writer.add_tokenizer_model("t5")
        writer.add_token_list(tokens)
        writer.add_token_scores(
            [score for _, score in json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]]
        )
        writer.add_add_space_prefix(True)
        writer.add_add_sep_token(True)
        writer.add_remove_extra_whitespaces(True)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_type_count(config.type_vocab_size)
    for role, token in [
        ("bos", "cls"),
        ("eos", "sep"),
        ("sep", "sep"),
        ("unk", "unk"),
        ("pad", "pad"),
        ("mask", "mask"),
    ]:
        getattr(writer, f"add_{role}_token_id")(getattr(tokenizer, f"{token}_token_id"))
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)


def write_encoder_gguf(folder: Path, config: Any, tokenizer: Any, weights: dict[str, Floats], pooling: Any) -> None:
    writer = begin(folder / "model.gguf", config, POSITIONS)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_layer_norm_eps(config.layer_norm_eps)
    writer.add_causal_attention(False)
    writer.add_pooling_type(pooling)
    add_encoder_vocabulary(writer, tokenizer, config)
    heads = {"bert.pooler.dense": "classifier.dense", "classifier": "classifier.out_proj"}
    named = {}
    for name, tensor in weights.items():
        layer, kind = name.rsplit(".", 1)
        if not layer.startswith("pooler"):
            layer = heads.get(layer, layer).removeprefix("bert.").removeprefix("roberta.")
            named[f"{layer}.{kind}"] = tensor[-POSITIONS:] if "position" in name else tensor
    finish(writer, gguf_tensors(config, named))


def write_modules(folder: Path, mode: str) -> None:
    kinds = {"": "Transformer", "1_Pooling": "Pooling", "2_Normalize": "Normalize"}
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (path, kind) in enumerate(kinds.items())
    ]
    write_json(folder / "modules.json", modules)
    (folder / "1_Pooling").mkdir()
    modes = {f"pooling_mode_{each}": each == mode for each in POOLINGS}
    write_json(folder / "1_Pooling/config.json", {"word_embedding_dimension": 32} | modes)


def seeded(model: Any, folder: Path) -> dict[str, Floats]:
    weights = draw_weights(model, np.random.default_rng(zlib.crc32(folder.name.encode())))
    fill(model, weights).save_pretrained(folder)
    (folder / "model.safetensors").chmod(0o644)
    return weights


def record_vectors(model: str | Path, file: Path) -> None:
    np.save(file, SentenceTransformer(str(model), device="cpu").encode(ALL_TEXTS))


def record_scores(model: str | Path, file: Path) -> None:
    """The last pair's query is too long as well."""
    pairs = [*((QUERY, text) for text in ALL_TEXTS), (LONG * 50, ALL_TEXTS[-1])]
    np.save(file, CrossEncoder(str(model), device="cpu").predict(pairs)[:, None])


def write_encoder(name: str, model_type: str, mode: str | None) -> None:
    """A reranker has no pooling mode."""
    folder, is_bert = FOLDER / name, model_type == "bert"
    tokenizer = word_pieces() if is_bert else unigrams()
    sizes = {"vocab_size": len(tokenizer), "max_position_embeddings": POSITIONS + (0 if is_bert else 2)}
    config = AutoConfig.for_model(model_type, **ENCODER, **sizes, type_vocab_size=2 if is_bert else 1, num_labels=1)
    weights = seeded((AutoModel if mode else AutoModelForSequenceClassification).from_config(config), folder)
    tokenizer.save_pretrained(folder)
    write_encoder_gguf(folder, config, tokenizer, weights, POOLINGS[mode] if mode else gguf.PoolingType.RANK)
    if mode:
        write_modules(folder, mode)
    (record_vectors if mode else record_scores)(folder, folder / "expected.npy")


def write_decoder_text(folder: Path, change: Any) -> None:
    write_text_files(folder)
    (folder / "tokens.json").unlink()
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    change(tokenizer)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")))
    write_json(
        folder / "tokenizer_config.json",
        {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"},
    )


def write_qwen_embedder() -> None:
    def end_each_text(tokenizer: Any) -> None:
        end = "<|endoftext|>"
        single = [{"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": end, "type_id": 0}}]
        pair = [single[0], {"Sequence": {"id": "B", "type_id": 0}}, single[1]]
        special = {end: {"id": end, "ids": [0], "tokens": [end]}}
        tokenizer["post_processor"] = {
            "type": "TemplateProcessing",
            "single": single,
            "pair": pair,
            "special_tokens": special,
        }

    folder, model = FOLDER / "qwen3-embedder", empty(Variant("qwen3", BASE)).model
    weights = seeded(model, folder)
    write_decoder_text(folder, end_each_text)
    (folder / "chat_template.jinja").unlink()
    write_modules(folder, "lasttoken")
    writer = begin_decoder(folder / "model.gguf", folder, model.config)
    writer.add_pooling_type(gguf.PoolingType.LAST)
    finish(writer, gguf_tensors(model.config, {f"model.{name}": tensor for name, tensor in weights.items()}))
    record_vectors(folder, folder / "expected.npy")


def write_qwen_reranker() -> None:
    """Its reference is the recipe on the model's card."""

    def add_answers(tokenizer: Any) -> None:
        tokenizer["model"]["vocab"] |= {"yes": 300, "no": 301}

    folder = FOLDER / "qwen3-reranker"
    model = empty(Variant("qwen3", BASE | {"vocab_size": 302, "max_position_embeddings": 1024}))
    weights = seeded(model, folder)
    write_decoder_text(folder, add_answers)
    writer = begin_decoder(folder / "model.gguf", folder, model.config)
    writer.add_pooling_type(gguf.PoolingType.RANK)
    writer.add_classifier_output_labels(["yes", "no"])
    writer.add_chat_template([{"name": "rerank", "template": JUDGE}])
    finish(
        writer, gguf_tensors(model.config, weights) | {"cls.output.weight": weights["model.embed_tokens.weight"][300:]}
    )
    tokenizer = AutoTokenizer.from_pretrained(folder)
    prompts = [tokenizer.encode(JUDGE.format(query=QUERY, document=text)) for text in TEXTS]
    np.save(
        folder / "expected.npy",
        torch.stack([logits_of(model, ids)[-1, 300:].softmax(0)[:1] for ids in prompts]).numpy(),
    )


def main() -> None:
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    shutil.rmtree(FOLDER, ignore_errors=True)
    (FOLDER / "real").mkdir(parents=True)
    write_json(FOLDER / "texts.json", {"query": QUERY, "long query": LONG * 50, "texts": ALL_TEXTS})
    write_encoder("bert-embedder", "bert", "mean_tokens")
    write_encoder("xlm-roberta-embedder", "xlm-roberta", "cls_token")
    write_encoder("bert-reranker", "bert", None)
    write_encoder("xlm-roberta-reranker", "xlm-roberta", None)
    write_qwen_embedder()
    write_qwen_reranker()
    for model in [*REAL_EMBEDDERS, REAL_RERANKER]:
        (record_scores if model == REAL_RERANKER else record_vectors)(
            model, FOLDER / "real" / f"{Path(model).name}.npy"
        )


if __name__ == "__main__":
    main()
