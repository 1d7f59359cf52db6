package dev.lungo.fuzz;

import dev.lungo.fuzz.parsers.CaptureRequestTarget;
import dev.lungo.fuzz.parsers.FlightTarget;
import dev.lungo.fuzz.parsers.GgufTarget;
import dev.lungo.fuzz.parsers.PlanStoreTarget;
import dev.lungo.fuzz.parsers.PluginTarget;
import dev.lungo.fuzz.parsers.ReplyTarget;
import dev.lungo.fuzz.parsers.RequestTarget;
import dev.lungo.fuzz.parsers.SafetensorsTarget;
import dev.lungo.fuzz.parsers.SchemaTarget;
import dev.lungo.fuzz.parsers.TemplateTarget;
import dev.lungo.fuzz.parsers.TokenizerTarget;
import dev.lungo.fuzz.parsers.TraceTarget;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Every parser that is fuzzed. */
enum Parser {
    GGUF(GgufTarget.class, 500, "models.** graph.** text.tokenizer.*"),
    SAFETENSORS(SafetensorsTarget.class, 500, "models.** graph.**"),
    TOKENIZER(TokenizerTarget.class, 500, "text.tokenizer.*"),
    TEMPLATE(TemplateTarget.class, 1500, "text.template.* text.chat.*"),
    SCHEMA(SchemaTarget.class, 1000, "text.constraint.*"),
    PLAN_STORE(PlanStoreTarget.class, 200, "runtime.plans.*"),
    TRACE(TraceTarget.class, 300, "app.trace.*"),
    REQUEST(
            RequestTarget.class,
            500,
            "app.server.api.* * tooling.* engine.* engine.retrieval.* engine.sample.* text.chat.* text.reply.* text.stream.*"),
    REPLY(ReplyTarget.class, 500, "text.reply.*"),
    CAPTURE_REQUEST(CaptureRequestTarget.class, 500, "runtime.profiler.*"),
    FLIGHT(FlightTarget.class, 500, "runtime.collectives.*"),
    PLUGIN(PluginTarget.class, 1000, "graph.plugin.* graph.parallel.*");

    final Class<? extends Target> target;
    final int shortRuns;
    private final String guides;

    /** @param guides globs, within dev.lungo, of the classes whose coverage guides Jazzer */
    Parser(Class<? extends Target> target, int shortRuns, String guides) {
        this.target = target;
        this.shortRuns = shortRuns;
        this.guides = guides;
    }

    List<String> guides() {
        return Stream.of(guides.split(" ")).map(glob -> "dev.lungo." + glob).toList();
    }

    /** Under the build's folder, where a fault's input outlives the test. */
    Path folder(String kindOfRun) {
        return Path.of("target", kindOfRun, name().toLowerCase(Locale.ROOT)).toAbsolutePath();
    }
}
