package dev.lungo.app.server.api;

import dev.lungo.FinishReason;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.TokenScore;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a route words its choices. One belongs to one request, and is used by one thread at a time. */
public interface ChoiceForm {
    /** A choice so far, or since it was last sent. */
    record Piece(
            int index,
            boolean isFirst,
            List<TokenScore> promptScores,
            Delta delta,
            @Nullable FinishReason reason) {
        @Nullable
        String reasonName() {
            return reason == null ? null : reason.name().toLowerCase(Locale.ROOT);
        }
    }

    String idPrefix();

    String objectName(boolean streamed);

    JsonObject whole(Piece piece);

    /** One for each event to send. */
    List<JsonObject> streamed(Piece piece);
}
