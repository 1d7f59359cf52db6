package dev.lungo.fuzz.parsers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import dev.lungo.text.chat.ChatTemplate;
import dev.lungo.text.template.Template;
import dev.lungo.text.template.TemplateException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** A chat template, parsed and then rendered on a chat with tools. */
public final class TemplateTarget implements Target {
    private static final Oracle ORACLE = new Oracle(TemplateException.class);
    private static final String FIXTURES = "text/src/test/resources/templates/";
    private static final Clock CLOCK = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);

    private final ByteEdits edits = new ByteEdits(Dictionary.ofPackages(Template.class));
    private final Chat chat;
    private final List<String> seeds;

    public TemplateTarget() throws IOException {
        chat = Chat.fromJson(Json.read(Seeds.fixture(FIXTURES + "chat.json")));
        seeds = Files.readAllLines(Seeds.fixture(FIXTURES + "cases.txt")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("//"))
                .map(line -> line.replace('↵', '\n').replace('␍', '\r').replace('→', '\t'))
                .toList();
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        String source =
                choices.oneIn(3) ? edits.applyAll(choices.among(seeds), choices) : TemplateWriter.write(choices);
        Files.write(folder.resolve("template.jinja"), source.getBytes(UTF_8));
        return ORACLE.accepts(() -> ChatTemplate.parse(source, Map.of("bos_token", "<s>", "eos_token", "</s>"))
                .withClock(CLOCK)
                .renderForGeneration(chat));
    }
}
