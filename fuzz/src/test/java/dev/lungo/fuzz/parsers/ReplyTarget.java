package dev.lungo.fuzz.parsers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.Trees;
import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import dev.lungo.text.chat.ChatTemplate;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Term;
import dev.lungo.text.reply.Dialect;
import dev.lungo.text.reply.ReplyForm;
import dev.lungo.text.reply.ReplyParser;
import dev.lungo.text.reply.Wishes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A model's reply in each family's syntax. It is never refused, and each call that it finishes must be JSON. */
public final class ReplyTarget implements Target {
    private static final Map<String, Object> TOOLS = tools("""
            {"find": {"required": ["id"], "properties": {
               "id": {"type": "string"}, "n": {"type": "integer"}, "tags": {"items": {"type": "string"}}}},
             "any": {"additionalProperties": true}}""");
    private static final Chat CHAT = new Chat(
            List.of(Map.of("role", "user", "content", "Go.")),
            List.of(Map.of("function", Map.of("name", "find"))),
            Map.of(),
            true);

    private record Setting(String dialect, Wishes.Calls calls, boolean hasTools, boolean wantsJson, boolean reasons) {}

    private final Map<?, ?> templates = Trees.members(Json.read(Seeds.own("dialects.json")));
    private final Map<?, ?> replies = Trees.members(Json.read(Seeds.own("replies.json")));
    private final List<String> dialects =
            replies.keySet().stream().map(String::valueOf).toList();
    private final ByteEdits edits = new ByteEdits(Dictionary.ofPackages(Dialect.class));
    private final Map<Setting, ReplyForm> forms = new LinkedHashMap<>();

    public ReplyTarget() throws IOException {}

    /** Whether the whole reply was one that its form allows. */
    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        boolean hasTools = !choices.oneIn(5);
        Wishes.Calls calls = hasTools ? choices.among(List.of(Wishes.Calls.values())) : Wishes.Calls.FORBIDDEN;
        Setting setting = new Setting(choices.among(dialects), calls, hasTools, choices.oneIn(5), !choices.oneIn(5));
        String reply = edits.applyAll((String) replies.get(setting.dialect()), choices);
        Files.writeString(folder.resolve("reply.txt"), setting + "\n" + reply);

        ReplyForm form = forms.computeIfAbsent(setting, this::form);
        Grammar grammar = new Grammar();
        Term rest = form.isConstrained() ? form.compile(grammar) : grammar.anyText();
        Calls sink = new Calls();
        ReplyParser parser = form.parser(sink);
        boolean whole = true;
        // Masks keep from the parser what the form does not allow.
        for (int c : reply.codePoints().limit(2000).toArray()) {
            Term next = grammar.after(rest, Character.toString(c));
            whole &= !next.isNothing();
            if (!next.isNothing()) {
                rest = next;
                parser.accept(Character.toString(c));
            }
        }
        parser.finish();
        sink.arguments.stream()
                .limit(Math.max(0, sink.arguments.size() - (parser.isWithinCall() ? 1 : 0)))
                .forEach(arguments -> Walk.requireJson(arguments.toString()));
        return whole;
    }

    private ReplyForm form(Setting setting) {
        String source = (String) templates.get(setting.dialect());
        Wishes wishes = new Wishes(
                setting.hasTools() ? TOOLS : Map.of(),
                setting.calls(),
                true,
                setting.wantsJson() ? grammar -> JsonSchema.compileObject(grammar, Map.of(), "the schema") : null,
                setting.reasons());
        return new Dialect(ChatTemplate.parse(source, Map.of()), source)
                .turn(CHAT, wishes)
                .form();
    }

    private static Map<String, Object> tools(String json) {
        Map<String, Object> tools = new LinkedHashMap<>();
        Trees.members(Json.parse(json.getBytes(UTF_8), "The tools"))
                .forEach((name, schema) -> tools.put((String) name, schema));
        return tools;
    }

    private static final class Calls implements ReplyParser.Sink {
        final List<StringBuilder> arguments = new ArrayList<>();

        @Override
        public void reasoning(CharSequence text) {}

        @Override
        public void text(CharSequence text) {}

        @Override
        public void call(String name) {
            Oracle.require(TOOLS.containsKey(name), "A call names no tool: " + name);
            arguments.add(new StringBuilder());
        }

        @Override
        public void arguments(CharSequence text) {
            arguments.getLast().append(text);
        }
    }
}
