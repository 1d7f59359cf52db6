package dev.lungo.tooling.stream;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a reply has gained. Any part may be empty. */
public record Delta(int tokens, String reasoning, String text, List<Call> calls, List<TokenScore> scores) {
    /** @param id null, as is the name, in all but a call's first piece */
    public record Call(
            int index, @Nullable String id, @Nullable String name, String arguments) {}

    /** With each call's pieces joined too. */
    public static Delta join(List<Delta> deltas) {
        int tokens = 0;
        StringBuilder reasoning = new StringBuilder();
        StringBuilder text = new StringBuilder();
        Map<Integer, List<Call>> pieces = new LinkedHashMap<>();
        List<TokenScore> scores = new ArrayList<>();
        for (Delta delta : deltas) {
            tokens += delta.tokens;
            reasoning.append(delta.reasoning);
            text.append(delta.text);
            delta.calls.forEach(call ->
                    pieces.computeIfAbsent(call.index, _ -> new ArrayList<>()).add(call));
            scores.addAll(delta.scores);
        }
        List<Call> calls = pieces.values().stream()
                .map(call -> new Call(
                        call.getFirst().index,
                        call.getFirst().id,
                        call.getFirst().name,
                        call.stream().map(Call::arguments).collect(Collectors.joining())))
                .toList();
        return new Delta(tokens, reasoning.toString(), text.toString(), calls, scores);
    }

    public boolean showsNothing() {
        return reasoning.isEmpty() && text.isEmpty() && calls.isEmpty() && scores.isEmpty();
    }
}
