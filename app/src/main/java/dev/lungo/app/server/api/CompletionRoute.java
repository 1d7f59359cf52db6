package dev.lungo.app.server.api;

import dev.lungo.GenerationOptions;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import dev.lungo.tooling.stream.Extras;
import dev.lungo.tooling.stream.TokenScore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code /v1/completions}. */
public final class CompletionRoute implements ChoiceForm {
    private static final int USUAL_MAX_TOKENS = 16;

    private record Text(String text, int[] tokens) {
        int characters() {
            return text.codePointCount(0, text.length());
        }
    }

    private final TokenNames names;
    private final List<Text> prompts;
    private final int copies;
    private final boolean echoes;
    private final boolean scored;

    /** For each choice, where its next token begins, in code points from the prompt's start. */
    private final int[] offsets;

    private CompletionRoute(Served model, List<Text> prompts, int copies, boolean echoes, boolean scored) {
        names = new TokenNames(model);
        this.prompts = prompts;
        this.copies = copies;
        this.echoes = echoes;
        this.scored = scored;
        offsets = new int[prompts.size() * copies];
    }

    public static Order read(Fields request, Served model, String caller) {
        int maxTokens = request.get("max_tokens")
                .map(tokens -> tokens.within(0, Integer.MAX_VALUE))
                .orElse(USUAL_MAX_TOKENS);
        Settings settings =
                Settings.read(request, GenerationOptions.builder().maxTokens(Math.max(1, maxTokens)), model, caller);
        boolean echoes = request.isTrue("echo");
        int likeliest = request.get("logprobs")
                .filter(count -> !Boolean.FALSE.equals(count.json()))
                .map(count -> count.within(0, Settings.MAX_LIKELIEST))
                .orElse(Extras.UNSCORED);
        boolean scored = likeliest != Extras.UNSCORED;
        boolean addsSpecial = request.get("add_special_tokens").map(Value::bool).orElse(true);
        request.allowOnly("best_of", (double) settings.copies(), 1.0);
        request.allowOnly("suffix", "");
        List<Value> given = prompts(request.require("prompt"));
        request.refuseOthers();
        Order.requireFew(given.size(), settings.copies());

        TokenRoutes.requireShortText(
                given.stream()
                        .filter(prompt -> prompt.json() instanceof List)
                        .flatMapToInt(prompt -> Arrays.stream(prompt.tokens())),
                model);
        List<Text> prompts =
                given.stream().map(prompt -> text(prompt, model, addsSpecial)).toList();
        return new Order(
                model.completions(prompts.stream().map(Text::tokens).toList(), settings.options()),
                settings,
                new Extras(likeliest, echoes && scored, maxTokens == 0, settings.ignoresEnd()),
                new CompletionRoute(model, prompts, settings.copies(), echoes, scored));
    }

    private static List<Value> prompts(Value prompt) {
        List<Value> items = prompt.oneOrMore();
        if (items.isEmpty()) {
            throw prompt.invalid("must not be empty");
        }
        return items.getFirst().json() instanceof Number && prompt.json() instanceof List ? List.of(prompt) : items;
    }

    private static Text text(Value prompt, Served model, boolean addsSpecial) {
        if (prompt.json() instanceof String text) {
            return new Text(text, model.tokenize(text, addsSpecial));
        } else if (!(prompt.json() instanceof List)) {
            throw prompt.invalid("must be a string, or a list of token ids");
        }
        int[] tokens = prompt.tokens();
        return new Text(model.detokenize(tokens), tokens);
    }

    @Override
    public String idPrefix() {
        return "cmpl-";
    }

    @Override
    public String objectName(boolean streamed) {
        return "text_completion";
    }

    @Override
    public JsonObject whole(Piece piece) {
        Text prompt = prompts.get(piece.index() / copies);
        return new JsonObject()
                .put("index", piece.index())
                .put(
                        "text",
                        (echoes && piece.isFirst() ? prompt.text : "")
                                + piece.delta().text())
                .put("logprobs", scored ? scores(piece, prompt) : null)
                .put("finish_reason", piece.reasonName());
    }

    @Override
    public List<JsonObject> streamed(Piece piece) {
        boolean isEmpty = piece.delta().showsNothing() && piece.reason() == null && !piece.isFirst();
        return isEmpty ? List.of() : List.of(whole(piece));
    }

    private JsonObject scores(Piece piece, Text prompt) {
        Columns columns = new Columns(piece.index());
        if (piece.isFirst()) {
            offsets[piece.index()] = prompt.characters();
        }
        if (piece.isFirst() && echoes) {
            // Counted back from the end, since the tokenizer may have put a token or a space before the text.
            offsets[piece.index()] -=
                    Arrays.stream(prompt.tokens).map(names::characters).sum();
            columns.add(prompt.tokens[0], null, null);
            piece.promptScores().forEach(columns::add);
        }
        piece.delta().scores().forEach(columns::add);
        return new JsonObject()
                .put("tokens", columns.tokens)
                .put("token_logprobs", columns.scores)
                .put("top_logprobs", columns.likeliest)
                .put("text_offset", columns.starts);
    }

    private final class Columns {
        final int choice;
        final List<String> tokens = new ArrayList<>();
        final List<@Nullable Double> scores = new ArrayList<>();
        final List<@Nullable Map<String, Double>> likeliest = new ArrayList<>();
        final List<Integer> starts = new ArrayList<>();

        Columns(int choice) {
            this.choice = choice;
        }

        void add(TokenScore score) {
            Map<String, Double> byName = new LinkedHashMap<>();
            Stream.concat(score.likeliest().stream(), Stream.of(score))
                    .forEach(each -> byName.putIfAbsent(names.of(each.token()), TokenNames.finite(each)));
            add(score.token(), TokenNames.finite(score), byName);
        }

        void add(int token, @Nullable Double score, @Nullable Map<String, Double> byName) {
            tokens.add(names.of(token));
            scores.add(score);
            likeliest.add(byName);
            starts.add(Math.max(0, offsets[choice]));
            offsets[choice] += names.characters(token);
        }
    }
}
