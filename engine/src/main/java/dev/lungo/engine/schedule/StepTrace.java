package dev.lungo.engine.schedule;

import dev.lungo.engine.observe.FlightEvents;
import dev.lungo.runtime.profiler.Span;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows what a step holds to the profiler and the flight recorder. While neither is on, it allocates nothing. */
final class StepTrace {
    private int requests;
    private int tokens;
    private int promptTokens;

    void describe(Span step, List<Request> packed) {
        requests = packed.size();
        tokens = 0;
        promptTokens = 0;
        for (int i = 0; i < requests; i++) {
            Request request = packed.get(i);
            tokens += request.chunk;
            promptTokens += request.pending() > 1 ? request.chunk : 0;
        }
        if (step.isRecorded()) {
            List<Long> ids = new ArrayList<>();
            List<Integer> chunks = new ArrayList<>();
            for (Request request : packed) {
                ids.add(request.trace.id);
                chunks.add(request.chunk);
            }
            step.put("requests", ids)
                    .put("request tokens", chunks)
                    .put("tokens", tokens)
                    .put("prompt tokens", promptTokens);
        }
    }

    void end(FlightEvents.@Nullable Timing event) {
        FlightEvents.endStep(event, requests, tokens, promptTokens);
    }
}
