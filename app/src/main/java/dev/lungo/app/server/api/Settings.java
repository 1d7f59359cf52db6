package dev.lungo.app.server.api;

import dev.lungo.GenerationOptions;
import dev.lungo.tooling.Served;
import java.time.Duration;

/** The parameters that chats and completions share. */
public record Settings(
        GenerationOptions options, int copies, boolean streams, boolean streamsUsage, boolean ignoresEnd) {
    static final int MAX_LIKELIEST = 20;
    private static final int MAX_COPIES = 128;

    /** @param caller who is asking, unless the request says */
    static Settings read(Fields request, GenerationOptions.Builder builder, Served model, String caller) {
        readSampling(request, builder.temperature(model.usualTemperature()));
        Constraints.read(request, builder);
        request.use("stop", stops -> stops.oneOrMore().forEach(stop -> builder.stop(stop.string())));
        request.use("timeout", seconds -> builder.timeout(Duration.ofNanos((long) (seconds.number() * 1e9))));
        builder.caller(
                request.either("safety_identifier", "user").map(Value::string).orElse(caller));
        // Labels and hints, which ask for nothing.
        request.get("metadata").ifPresent(Value::map);
        request.get("prompt_cache_key").ifPresent(Value::string);
        request.allowOnly("store", false);
        request.allowOnly("service_tier", "auto", "default");

        GenerationOptions options = builder.build();
        boolean ignoresEnd = request.isTrue("ignore_eos");
        if (ignoresEnd && (options.constraint().isPresent() || !options.tools().isEmpty())) {
            throw request.require("ignore_eos").unsupported("cannot go with tools or a constraint");
        }
        int copies = request.get("n").map(n -> n.within(1, MAX_COPIES)).orElse(1);
        boolean streams = request.isTrue("stream");
        return new Settings(options, copies, streams, wantsUsage(request) && streams, ignoresEnd);
    }

    private static void readSampling(Fields request, GenerationOptions.Builder builder) {
        request.use("temperature", value -> builder.temperature(value.number()));
        request.use("top_p", value -> builder.topP(value.number()));
        request.use("top_k", value -> builder.topK(Math.max(0, value.within(-1, Integer.MAX_VALUE))));
        request.use("min_p", value -> builder.minP(value.number()));
        request.use("presence_penalty", value -> builder.presencePenalty(value.number()));
        request.use("frequency_penalty", value -> builder.frequencyPenalty(value.number()));
        request.either("repetition_penalty", "repeat_penalty")
                .ifPresent(penalty -> penalty.use(value -> builder.repetitionPenalty(value.number())));
        request.use("speculation", value -> builder.speculation(value.bool()));
        request.use("seed", value -> builder.seed(value.whole()));
        request.use(
                "logit_bias",
                biases -> biases.map().forEach((token, bias) -> {
                    if (!(token instanceof String id && id.matches("\\d{1,9}"))) {
                        throw biases.invalid("must have token ids as its keys");
                    }
                    builder.logitBias(Integer.parseInt(id), new Value(biases.path() + "." + id, bias).number());
                }));
    }

    private static boolean wantsUsage(Fields request) {
        Fields options = request.get("stream_options").map(Value::fields).orElse(null);
        if (options == null) {
            return false;
        }
        boolean wanted = options.isTrue("include_usage");
        options.allowOnly("include_obfuscation", false);
        options.allowOnly("continuous_usage_stats", false);
        options.refuseOthers();
        return wanted;
    }
}
