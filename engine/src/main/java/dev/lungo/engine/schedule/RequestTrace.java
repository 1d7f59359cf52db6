package dev.lungo.engine.schedule;

import dev.lungo.engine.observe.FlightEvents;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Shows a request to the profiler and the flight recorder. Neither ever sees its text. */
final class RequestTrace {
    private static final AtomicLong IDS = new AtomicLong();

    final long id = IDS.incrementAndGet();

    private @Nullable Span span;
    private FlightEvents.@Nullable Timing event;
    private int promptTokens;

    void begin(Request request) {
        promptTokens = request.length;
        event = FlightEvents.beginRequest();
        span = Profiler.global()
                .activity("Requests", "request")
                .put("request", id)
                .put("prompt tokens", promptTokens);
    }

    void end(Request request) {
        String outcome = request.failure != null
                ? "failed"
                : request.finished ? "finished" : request.hasExpired() ? "expired" : "cancelled";
        if (span != null) {
            span.put("tokens read", request.length)
                    .put("cached tokens", request.cachedTokens())
                    .put("outcome", outcome)
                    .close();
        }
        FlightEvents.endRequest(event, id, promptTokens, request.length, outcome);
    }
}
