"""Renders each template of the tests' cases.txt with transformers, and writes the answers to expected.json."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest import mock

import jinja2
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast

FOLDER = Path(__file__).resolve().parent.parent / "text/src/test/resources/templates"
NOW = datetime(2026, 1, 5, 15, 4, 9)
VISIBLE_SPACE = str.maketrans({"↵": "\n", "␍": "\r", "→": "\t"})


def answer(tokenizer: Any, template: str, chat: dict[str, Any]) -> dict[str, Any]:
    try:
        prompt = tokenizer.apply_chat_template(
            chat["messages"],
            tools=chat["tools"],
            chat_template=template,
            add_generation_prompt=True,
            tokenize=False,
            **chat["chat_template_kwargs"],
        )
    except jinja2.TemplateSyntaxError as error:
        return {"error": error.message, "line": error.lineno}
    except Exception as error:
        # raise_exception throws the base class; Jinja's own errors are its subclasses.
        return {"raised" if type(error) is jinja2.TemplateError else "error": str(error)}
    return {"prompt": prompt}


def main() -> None:
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()), bos_token="<s>", eos_token="</s>")
    chat = json.loads((FOLDER / "chat.json").read_text(encoding="utf-8"))
    rows = []
    with mock.patch("transformers.utils.chat_template_utils.datetime") as clock:
        clock.now.return_value = NOW
        for line in (FOLDER / "cases.txt").read_text(encoding="utf-8").split("\n"):
            if not line or line.startswith("//"):
                continue
            template = line.removeprefix("!").translate(VISIBLE_SPACE)
            row = {"template": template, **answer(tokenizer, template, chat)}
            # A slip in a case would otherwise become a test that only asks for some error.
            if ("prompt" in row) == line.startswith("!"):
                raise SystemExit(f"This case did not end as its line says: {row}")
            rows.append(json.dumps(row))
    (FOLDER / "expected.json").write_text("[\n" + ",\n".join(rows) + "\n]\n", encoding="utf-8")
    print(f"Wrote {len(rows)} cases.")


if __name__ == "__main__":
    main()
