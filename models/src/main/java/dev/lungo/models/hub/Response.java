package dev.lungo.models.hub;

import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A response whose body is pulled piece by piece. The JDK's own body stream would wait for ever on a silent server. */
final class Response implements AutoCloseable {
    private sealed interface Event {}

    private record Data(List<ByteBuffer> buffers) implements Event {}

    private record End(boolean broken) implements Event {}

    private final HttpResponse<?> head;
    private final Duration timeout;
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    Response(HttpResponse<Flow.Publisher<List<ByteBuffer>>> head, Duration timeout) {
        this.head = head;
        this.timeout = timeout;
        if (head.body() == null) {
            // A proxy's refusal to open a tunnel comes without a body.
            events.add(new End(false));
        } else {
            head.body().subscribe(new Receiver());
        }
    }

    int status() {
        return head.statusCode();
    }

    URI uri() {
        return head.uri();
    }

    /** Empty if the header is absent. */
    String header(String name) {
        return String.join(", ", head.headers().allValues(name));
    }

    /** The next piece of the body, or null at its end. */
    @Nullable
    List<ByteBuffer> next() throws Retry.Failure, InterruptedException {
        Event event = events.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
        if (event instanceof Data data) {
            subscription.join().request(1);
            return data.buffers();
        }
        if (event instanceof End end && !end.broken()) {
            return null;
        }
        throw new Retry.Failure(uri().getHost() + (event == null ? " stopped sending" : " broke the connection"));
    }

    @Override
    public void close() {
        var _ = subscription.thenAccept(Flow.Subscription::cancel);
    }

    private final class Receiver implements Flow.Subscriber<List<ByteBuffer>> {
        /** Enough to keep the socket busy while the reader hashes and writes. */
        private static final int PIECES_AHEAD = 16;

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription.complete(given);
            given.request(PIECES_AHEAD);
        }

        @Override
        public void onNext(List<ByteBuffer> buffers) {
            events.add(new Data(buffers));
        }

        @Override
        public void onError(Throwable failure) {
            events.add(new End(true));
        }

        @Override
        public void onComplete() {
            events.add(new End(false));
        }
    }
}
