package dev.lungo.app.server;

import static java.util.Objects.requireNonNull;

import dev.lungo.FinishReason;
import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.ChoiceForm;
import dev.lungo.app.server.api.Order;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.Ending;
import dev.lungo.tooling.stream.ReplyListener;
import dev.lungo.tooling.stream.TokenScore;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One request's replies, from the engine's thread to the client. Its state belongs to the event loop. */
final class Exchange {
    private final RoutingContext context;
    private final Context loop;
    private final Hosted hosted;
    private final Order order;
    private final String id;
    private final long createdSeconds = Instant.now().getEpochSecond();
    private final List<Choice> choices;
    private @Nullable EventStream stream;
    private Runnable cancel = () -> {};
    private int unfinished;
    private boolean over;

    Exchange(RoutingContext context, Context loop, Hosted hosted, Order order) {
        this.context = context;
        this.loop = loop;
        this.hosted = hosted;
        this.order = order;
        id = order.form().idPrefix() + UUID.randomUUID().toString().replace("-", "");
        unfinished = order.choices();
        choices = IntStream.range(0, unfinished).mapToObj(Choice::new).toList();
    }

    /** On a worker, since it copies and checks the prompts. */
    void start() {
        Runnable canceller = hosted.model().start(order.jobs(choices));
        loop.runOnContext(_ -> {
            cancel = canceller;
            if (over || context.response().closed()) {
                abandon();
                return;
            }
            context.addEndHandler(_ -> abandon());
            if (order.settings().streams()) {
                var _ = stream();
            }
        });
    }

    private EventStream stream() {
        if (stream == null) {
            stream = new EventStream(context);
        }
        return stream;
    }

    private void abandon() {
        over = true;
        cancel.run();
    }

    private void onLoop(Runnable work) {
        loop.runOnContext(_ -> {
            try {
                if (!over && !context.response().closed()) {
                    work.run();
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                fail(ApiException.failing(e));
            }
        });
    }

    private void send(ChoiceForm.Piece piece) {
        stream().requireReader();
        stream()
                .send(order.form().streamed(piece).stream()
                        .map(choice -> {
                            JsonObject chunk = envelope(List.of(choice));
                            return order.settings().streamsUsage() ? chunk.put("usage", null) : chunk;
                        })
                        .toList());
    }

    private void finish(Choice choice, Ending ending) {
        if (ending.reason() == FinishReason.TIMEOUT) {
            fail(new ApiException(408, "timeout", "The reply was not finished in the time allowed."));
            return;
        }
        choice.ending = ending;
        if (order.settings().streams()) {
            send(choice.take(ending.reason()));
        }
        if (--unfinished > 0) {
            return;
        }
        over = true;
        JsonObject usage = order.usage(
                choices.stream().map(each -> requireNonNull(each.ending)).toList());
        if (order.settings().streams()) {
            stream()
                    .send(
                            order.settings().streamsUsage()
                                    ? List.of(envelope(List.of()).put("usage", usage))
                                    : List.of());
            stream().end();
        } else {
            // With log-probabilities this can be megabytes, which would hold up everyone's streams.
            Thread.ofVirtual().name("lungo-response").start(() -> respond(usage));
        }
    }

    private void respond(JsonObject usage) {
        try {
            List<JsonObject> whole = choices.stream()
                    .map(each -> order.form()
                            .whole(each.take(requireNonNull(each.ending).reason())))
                    .toList();
            Buffer body = Buffer.buffer(envelope(whole).put("usage", usage).toString());
            loop.runOnContext(_ -> Responses.send(context.response(), Responses.JSON, body));
        } catch (RuntimeException | OutOfMemoryError e) {
            loop.runOnContext(_ -> fail(ApiException.failing(e)));
        }
    }

    private void fail(ApiException error) {
        abandon();
        if (stream != null) {
            stream.fail(error);
        } else {
            Responses.error(context.response(), error);
        }
    }

    private JsonObject envelope(List<JsonObject> content) {
        return new JsonObject()
                .put("id", id)
                .put("object", order.form().objectName(order.settings().streams()))
                .put("created", createdSeconds)
                .put("model", hosted.name())
                .put("choices", content);
    }

    /** An unstreamed choice gathers on the engine's thread, and wakes the event loop only at its end. */
    private final class Choice implements ReplyListener {
        final int index;

        @Nullable
        Ending ending;

        private final List<Delta> deltas = new ArrayList<>();
        private List<TokenScore> promptScores = List.of();
        private boolean isFirst = true;

        Choice(int index) {
            this.index = index;
        }

        @Override
        public void scoredPrompt(List<TokenScore> scores) {
            promptScores = scores;
        }

        @Override
        public void wrote(Delta delta) {
            hosted.metrics().wrote(delta);
            if (!order.settings().streams()) {
                deltas.add(delta);
            } else if (delta.tokens() > 0 || !delta.showsNothing()) {
                onLoop(() -> {
                    deltas.add(delta);
                    send(take(null));
                });
            }
        }

        @Override
        public void ended(Ending how) {
            hosted.metrics().ended(how);
            onLoop(() -> finish(this, how));
        }

        @Override
        public void failed(Throwable failure) {
            hosted.metrics().ended("error");
            onLoop(() -> fail(hosted.failed(failure)));
        }

        ChoiceForm.Piece take(@Nullable FinishReason reason) {
            ChoiceForm.Piece piece = new ChoiceForm.Piece(index, isFirst, promptScores, Delta.join(deltas), reason);
            deltas.clear();
            isFirst = false;
            return piece;
        }
    }
}
