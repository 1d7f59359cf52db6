package dev.lungo.app.server.api;

import dev.lungo.GenerationOptions;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import dev.lungo.tooling.stream.Ending;
import dev.lungo.tooling.stream.Extras;
import dev.lungo.tooling.stream.ReplyListener;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a request asks a model to write: {@code copies} replies to each prompt.
 *
 * @param form how the replies are sent
 */
public record Order(List<Served.Input> prompts, Settings settings, Extras extras, ChoiceForm form) {
    private static final int MAX_CHOICES = 2048;

    static void requireFew(int prompts, int copies) {
        if ((long) prompts * copies > MAX_CHOICES) {
            throw new ApiException(
                    400, null, "One request can ask for up to %d choices: its prompts times n.".formatted(MAX_CHOICES));
        }
    }

    /** The same order, unless it allows more time than this. */
    public Order within(Duration limit) {
        if (settings.options().timeout().filter(own -> own.compareTo(limit) < 0).isPresent()) {
            return this;
        }
        GenerationOptions options =
                settings.options().toBuilder().timeout(limit).build();
        return new Order(
                prompts,
                new Settings(
                        options, settings.copies(), settings.streams(), settings.streamsUsage(), settings.ignoresEnd()),
                extras,
                form);
    }

    public int choices() {
        return prompts.size() * settings.copies();
    }

    public List<Served.Job> jobs(List<? extends ReplyListener> listeners) {
        int copies = settings.copies();
        return IntStream.range(0, choices())
                .mapToObj(i -> new Served.Job(
                        prompts.get(i / copies), settings.options(), i % copies, extras, listeners.get(i)))
                .toList();
    }

    /** Each prompt counts once. Its copies take their pages from the first, which says nothing of the cache. */
    public JsonObject usage(List<Ending> endings) {
        long prompt = prompts.stream().mapToLong(input -> input.tokens().length).sum();
        long written =
                endings.stream().mapToLong(ending -> ending.tokens().length).sum();
        long cached = 0;
        for (int first = 0; first < endings.size(); first += settings.copies()) {
            cached += endings.subList(first, first + settings.copies()).stream()
                    .mapToInt(Ending::cachedTokens)
                    .min()
                    .orElse(0);
        }
        return new JsonObject()
                .put("prompt_tokens", prompt)
                .put("completion_tokens", written)
                .put("total_tokens", prompt + written)
                .put("prompt_tokens_details", new JsonObject().put("cached_tokens", cached));
    }
}
