"""OpenAI's own Python client and Prometheus's own parser, against a real server and a real model."""

import json
import signal
import urllib.request
from typing import Literal

import jsonschema
import numpy
import openai
import pytest
from conftest import KEY, MODEL, ROOT
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel, Field

from servers import serving


class Weather(BaseModel):
    """Gives the weather in a city."""

    city: str


class Address(BaseModel):
    city: str = Field(max_length=20)
    country: Literal["France", "Italy"]


class Person(BaseModel):
    name: str = Field(max_length=20)
    age: int = Field(ge=0, le=120)
    homes: list[Address] = Field(max_length=2)
    phone: str | None = Field(pattern=r"^\d{3}-\d{4}$")


def connect(server, key=KEY):
    return openai.OpenAI(base_url=server.url + "/v1", api_key=key, max_retries=0, _strict_response_validation=True)


@pytest.fixture(scope="module")
def client(server):
    return connect(server)


def asking(question, **more):
    return {
        "model": MODEL,
        "messages": [{"role": "user", "content": question}],
        "temperature": 0,
        "max_tokens": 200,
        **more,
    }


def streamed(client, request):
    with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
        return stream.get_final_completion()


def test_a_chat_is_the_same_plain_and_streamed(client):
    assert [model.id for model in client.models.list()] == [client.models.retrieve(MODEL).id] == [MODEL]
    request = asking("What is the capital of France?", logprobs=True, top_logprobs=2)
    plain, pieces = client.chat.completions.create(**request), streamed(client, request)
    assert "Paris" in plain.choices[0].message.content == pieces.choices[0].message.content
    assert plain.choices[0].logprobs.content == pieces.choices[0].logprobs.content
    assert len(plain.choices[0].logprobs.content) == plain.usage.completion_tokens == pieces.usage.completion_tokens
    assert pieces.usage.prompt_tokens_details.cached_tokens == 32


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("choice", ["required", {"type": "function", "function": {"name": "Weather"}}])
def test_a_tool_is_called_and_its_result_is_sent_back(client, streams, choice):
    request = asking(
        "What is the weather in Paris?", tools=[openai.pydantic_function_tool(Weather)], tool_choice=choice
    )
    reply = (streamed(client, request) if streams else client.chat.completions.parse(**request)).choices[0]
    assert reply.finish_reason == "tool_calls"
    call = reply.message.tool_calls[0]
    assert call.function.parsed_arguments == Weather(city="Paris")

    request["messages"] += [reply.message, {"role": "tool", "tool_call_id": call.id, "content": "Sunny, 23 degrees."}]
    answer = client.chat.completions.create(**{**request, "tool_choice": "none"}).choices[0].message
    assert "sunny" in answer.content.lower()


def test_sampled_replies_pass_their_schema(client):
    request = asking("Describe Ada, 36, of Paris, as JSON.", temperature=1.3, seed=1, n=8, max_tokens=600)
    for choice in client.chat.completions.parse(**request, response_format=Person).choices:
        jsonschema.validate(json.loads(choice.message.content), Person.model_json_schema())
    assert (
        streamed(client, {**asking("Ada is 36. As JSON:"), "response_format": Person}).choices[0].message.parsed.age
        == 36
    )


def test_a_harness_can_score_continuations(server):
    # The client's types do not allow for the null that OpenAI's API has for an echo's first token.
    client = openai.OpenAI(base_url=server.url + "/v1", api_key=KEY)
    prompts = [f"The capital of France is {city}" for city in ("Paris", "Rome")]
    right, wrong = client.completions.create(model=MODEL, prompt=prompts, echo=True, logprobs=1, max_tokens=0).choices
    assert "".join(right.logprobs.tokens) == right.text == prompts[0]
    assert right.logprobs.text_offset[-1] == prompts[0].index(" Paris")
    assert right.logprobs.token_logprobs[-1] > wrong.logprobs.token_logprobs[-1] + 2
    pieces = client.completions.create(model=MODEL, prompt="1, 2, 3,", temperature=0, stop="6", stream=True)
    assert "".join(piece.choices[0].text for piece in pieces) == " 4, 5, "


def test_embeddings_are_those_of_sentence_transformers():
    name, folder = "sentence-transformers/all-MiniLM-L6-v2", ROOT / "fixtures/retrieval"
    texts = json.loads((folder / "texts.json").read_text())["texts"]
    with serving(ROOT / "lungo", "serve", name, "--no-idle-tuning") as server:
        embeddings = connect(server).embeddings
        vectors = [
            each.embedding for each in embeddings.create(model=name, input=texts[:-1], encoding_format="float").data
        ]
        assert (vectors * numpy.load(folder / "real/all-MiniLM-L6-v2.npy")[:-1]).sum(axis=1).min() > 0.9999
        # The client asks for base64 by itself, and its strict mode would refuse that before decoding it.
        usual = openai.OpenAI(base_url=server.url + "/v1", api_key=KEY).embeddings.create(model=name, input=texts[0])
        assert numpy.array_equal(numpy.float32(usual.data[0].embedding), numpy.float32(vectors[0]))
        with pytest.raises(openai.BadRequestError, match="reads 256 at most"):
            embeddings.create(model=name, input=texts)


def test_errors_have_their_class(server, client):
    with pytest.raises(openai.AuthenticationError):
        connect(server, "wrong").models.list()
    with pytest.raises(openai.NotFoundError):
        client.chat.completions.create(**asking("Hi", model="absent"))
    with pytest.raises(openai.BadRequestError) as refusal:
        client.chat.completions.create(**asking("word " * 9000, stream=True))
    assert refusal.value.code == "context_length_exceeded"


def test_metrics_count_what_the_usage_says(server, client):
    def scrape():
        request = urllib.request.Request(server.url + "/metrics", headers={"Authorization": f"Bearer {KEY}"})
        with urllib.request.urlopen(request) as page:
            families = text_string_to_metric_families(page.read().decode())
        return {sample.name: sample.value for family in families for sample in family.samples}

    client.chat.completions.create(**asking("Name three colours of the rainbow.", max_tokens=5))
    before = scrape()
    usage = client.chat.completions.create(**asking("Name three colours of the rainbow.", max_tokens=5)).usage
    after = scrape()
    gained = {name: after[name] - before[name] for name in before}
    assert gained["lungo_generated_tokens_total"] == usage.completion_tokens == 5
    assert gained["lungo_prompt_tokens_cached_total"] == usage.prompt_tokens_details.cached_tokens > 0
    assert (
        gained["lungo_prompt_tokens_computed_total"] == usage.prompt_tokens - usage.prompt_tokens_details.cached_tokens
    )
    assert gained["lungo_time_to_first_token_seconds_count"] == 1
    assert 0 < after["lungo_cache_hit_ratio"] < 1


def test_sigterm_lets_a_stream_finish(serve):
    with serve() as server:
        pieces = connect(server).chat.completions.create(**asking("Hi", stream=True), extra_body={"ignore_eos": True})
        next(pieces)
        server.process.send_signal(signal.SIGTERM)
        assert list(pieces)[-1].choices[0].finish_reason == "length"
        assert server.process.wait(30) == 0
        assert "warning" not in server.log.read_text().lower()
