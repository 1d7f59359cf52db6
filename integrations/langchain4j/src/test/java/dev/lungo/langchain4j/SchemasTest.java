package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.json.JsonAnyOfSchema;
import dev.langchain4j.model.chat.request.json.JsonArraySchema;
import dev.langchain4j.model.chat.request.json.JsonNullSchema;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonReferenceSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import dev.lungo.GenerationOptions;
import dev.lungo.Model;
import dev.lungo.langchain4j.Shapes.Address;
import dev.lungo.langchain4j.Shapes.Link;
import dev.lungo.langchain4j.Shapes.Mood;
import dev.lungo.langchain4j.Shapes.Person;
import dev.lungo.langchain4j.Shapes.Plus;
import dev.lungo.langchain4j.Shapes.Sum;
import dev.lungo.langchain4j.Shapes.Tally;
import dev.lungo.langchain4j.Shapes.Term;
import dev.lungo.langchain4j.Shapes.Tree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A script is one token, so a schema either lets all of it through or masks it. */
class SchemasTest {
    private static final UUID ID = new UUID(1, 2);

    @TempDir
    Path folder;

    private final List<Model> models = new ArrayList<>();

    interface Extractor {
        Person person(String text);

        Tally tally(String text);

        Tree tree(String text);

        List<Tree> forest(String text);

        Sum sum(String text);

        Mood mood(String text);

        Result<String> act(String text);
    }

    static final class Clerk {
        final List<Object> received = new ArrayList<>();

        @Tool(returnBehavior = ReturnBehavior.IMMEDIATE)
        void file(
                @P("Where \"it\" goes.") Address address,
                List<Mood> moods,
                @P(value = "Any remark.", required = false) String remark,
                Optional<Integer> copies,
                Map<String, Integer> counts,
                Tree tree,
                Link chain) {
            received.addAll(Arrays.asList(address, moods, remark, copies, counts, tree, chain));
        }
    }

    @AfterEach
    void close() {
        models.forEach(Model::close);
    }

    private ChatModel saying(String json) throws IOException {
        models.add(Scripts.load(Scripts.saying(Files.createTempDirectory(folder, "model"), json)));
        return LungoChatModel.builder(models.getLast())
                .options(GenerationOptions.builder().maxTokens(2).build())
                .build();
    }

    private Extractor extracting(String json) throws IOException {
        return AiServices.create(Extractor.class, saying(json));
    }

    private static String answer(ChatModel chat, JsonSchemaElement root) {
        JsonSchema schema =
                JsonSchema.builder().name("Answer").rootElement(root).build();
        ChatRequestParameters format = ChatRequestParameters.builder()
                .responseFormat(schema)
                .maxOutputTokens(1)
                .build();
        return chat.chat(ChatRequest.builder()
                        .messages(UserMessage.from("Hi"))
                        .parameters(format)
                        .build())
                .aiMessage()
                .text();
    }

    @Test
    void aRecordHoldsScalarsEnumsRecordsAndCollections() throws IOException {
        String json = "{'name': 'Ada', 'age': 36, 'height': 1.65, 'awake': true, 'mood': 'GLAD', "
                + "'home': {'city': 'London', 'street': 'Strand'}, 'earlier': [{'city': 'Bath'}], 'tags': ['sums'], "
                + "'id': '" + ID + "', 'born': {'year': 1815, 'month': 12, 'day': 10}}";

        assertThat(extracting(json).person("Hi"))
                .isEqualTo(new Person(
                        "Ada",
                        36,
                        1.65,
                        true,
                        Mood.GLAD,
                        new Address("London", "Strand"),
                        List.of(new Address("Bath", null)),
                        Set.of("sums"),
                        ID,
                        LocalDate.of(1815, 12, 10)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'mood': 'glad'}", "{'age': 1.5}", "{'home': {'street': 'Strand'}}", "{'tags': [1]}"})
    void whatJacksonWouldTakeButTheSchemaForbidsIsNotWritten(String json) throws IOException {
        Extractor extractor = extracting(json);

        assertThatThrownBy(() -> extractor.person("Hi"))
                .hasMessageContaining("Failed to parse")
                .hasMessageNotContaining(Scripts.quoted(json));
    }

    @Test
    void aMapCanHaveEntries() throws IOException {
        assertThat(extracting("{'counts': {'a': 1, 'b': 2}}").tally("Hi")).isEqualTo(new Tally(Map.of("a", 1, "b", 2)));
    }

    @Test
    void aRecordHoldsItselfAloneAndInAList() throws IOException {
        String json = "{'label': 'root', 'below': [{'label': 'leaf', 'below': []}]}";
        Tree tree = new Tree("root", List.of(new Tree("leaf", List.of())));

        assertThat(extracting(json).tree("Hi")).isEqualTo(tree);
        assertThat(extracting("{'values': [" + json + "]}").forest("Hi")).containsExactly(tree);
    }

    @Test
    void sealedTypesAndEnumsAreAnswers() throws IOException {
        String json =
                "{'value': {'type': 'Plus', 'left': {'type': 'Term', 'value': 1}, 'right': {'type': 'Term', 'value': 2}}}";

        assertThat(extracting(json).sum("Hi")).isEqualTo(new Plus(new Term(1), new Term(2)));
        assertThat(extracting("{'value': 'SAD'}").mood("Hi")).isEqualTo(Mood.SAD);
    }

    @Test
    void aToolTakesOptionalNestedAndRecursiveArguments() throws IOException {
        ChatModel chat =
                saying("<tool_call>\n{'name': 'file', 'arguments': {'address': {'city': 'Bath', 'street': 'Gay'}, "
                        + "'moods': ['SAD'], 'counts': {'a': 1}, 'tree': {'label': 'root', 'below': [{'label': 'leaf', 'below': []}]}, "
                        + "'chain': {'value': 1, 'next': {'value': 2, 'next': null}}}}\n</tool_call>");
        Clerk clerk = new Clerk();

        AiServices.builder(Extractor.class).chatModel(chat).tools(clerk).build().act("Hi");

        assertThat(clerk.received)
                .containsExactly(
                        new Address("Bath", "Gay"),
                        List.of(Mood.SAD),
                        null,
                        Optional.empty(),
                        Map.of("a", 1),
                        new Tree("root", List.of(new Tree("leaf", List.of()))),
                        new Link(1, new Link(2, null)));
    }

    @Test
    void schemasThatAreBuiltByHandMeanWhatTheySay() throws IOException {
        ChatModel chat = saying("{'n': 7, 'extra': [null]}");
        String script = Scripts.quoted("{'n': 7, 'extra': [null]}");
        JsonSchemaElement upToNine = JsonRawSchema.from("{\"type\": \"integer\", \"maximum\": 9}");
        JsonSchemaElement nullable =
                JsonAnyOfSchema.builder().anyOf(upToNine, new JsonNullSchema()).build();
        JsonObjectSchema onlyN =
                JsonObjectSchema.builder().addProperty("n", upToNine).build();

        assertThat(answer(chat, onlyN)).isNotEqualTo(script);
        assertThat(answer(chat, onlyN.toBuilder().additionalProperties(true).build()))
                .isEqualTo(script);
        assertThat(answer(
                        chat,
                        JsonObjectSchema.builder().additionalProperties(false).build()))
                .isNotEqualTo(script);
        assertThat(answer(
                        chat,
                        onlyN.toBuilder()
                                .addProperty(
                                        "extra",
                                        JsonArraySchema.builder()
                                                .items(nullable)
                                                .build())
                                .build()))
                .isEqualTo(script);
        assertThat(answer(chat, JsonRawSchema.from("{\"type\": \"object\"}"))).isEqualTo(script);
    }

    @Test
    void aDefinitionMayHaveAnyName() throws IOException {
        String name = "a/b ~1 100%";
        JsonObjectSchema schema = JsonObjectSchema.builder()
                .addProperty("n", JsonReferenceSchema.builder().reference(name).build())
                .definitions(Map.of(name, new JsonNullSchema()))
                .build();

        assertThat(answer(saying("{'n': null}"), schema)).isEqualTo(Scripts.quoted("{'n': null}"));
    }

    @Test
    void aSchemaThatCannotBeEnforcedSaysWhy() throws IOException {
        ChatModel chat = saying("[]");
        JsonObjectSchema inner = JsonObjectSchema.builder()
                .definitions(Map.of("it", new JsonNullSchema()))
                .build();
        JsonObjectSchema twoMeanings = JsonObjectSchema.builder()
                .addProperty("inner", inner)
                .definitions(Map.of("it", JsonArraySchema.builder().build()))
                .build();

        assertThatThrownBy(() -> answer(chat, JsonRawSchema.from("{\"type\": \"array\", \"uniqueItems\": true}")))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("uniqueItems");
        assertThatThrownBy(() -> answer(chat, JsonRawSchema.from("{\"type\":")))
                .isInstanceOf(InvalidRequestException.class);
        assertThatThrownBy(() -> answer(chat, twoMeanings))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("'it'");
        assertThatThrownBy(() -> answer(chat, null))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("no root element");
    }
}
