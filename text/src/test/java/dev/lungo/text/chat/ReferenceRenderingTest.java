package dev.lungo.text.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.text.Json;
import dev.lungo.text.template.TemplateException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Holds the interpreter to the answers of {@code transformers}, made by tools/make_template_fixtures.py. */
class ReferenceRenderingTest {
    private static final Clock CLOCK = Clock.fixed(Instant.parse("2026-01-05T15:04:09Z"), ZoneOffset.UTC);

    @TestFactory
    Stream<DynamicTest> everyConstructRendersAsInTransformers() throws IOException {
        Chat chat = Chat.fromJson(resource("chat.json"));
        List<?> rows = (List<?>) resource("expected.json");
        assertThat(rows).hasSizeGreaterThan(100);
        return rows.stream()
                .map(row -> (Map<?, ?>) row)
                .map(row -> DynamicTest.dynamicTest((String) row.get("template"), () -> check(row, chat)));
    }

    private static void check(Map<?, ?> row, Chat chat) {
        String source = (String) row.get("template");
        Supplier<String> render =
                () -> Chats.template(source).withClock(CLOCK).render(chat).text();
        if (row.containsKey("prompt")) {
            assertThat(render.get()).as(source).isEqualTo(row.get("prompt"));
            return;
        }
        var failure = assertThatThrownBy(render::get, "%s", source).isInstanceOf(TemplateException.class);
        if (row.containsKey("raised")) {
            failure.hasMessage((String) row.get("raised"));
        } else if (row.containsKey("line")) {
            failure.hasMessageContaining("at line " + row.get("line") + ":");
        }
    }

    private static Object resource(String name) throws IOException {
        try (InputStream in = ReferenceRenderingTest.class.getResourceAsStream("/templates/" + name)) {
            return Json.parse(in.readAllBytes(), name);
        }
    }
}
