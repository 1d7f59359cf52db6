package dev.lungo;

import static java.util.Objects.requireNonNull;

import dev.lungo.engine.Generation;
import dev.lungo.tooling.stream.Delta;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A reply that is being written. Iterating waits for each piece of its text; the pieces hold whole characters and join
 * to {@link Reply#text()}. Each piece is given once, so one thread should iterate. Any thread may cancel.
 *
 * <p>Interrupting a waiting thread cancels the reply, and that thread gets a {@link LungoException}.
 */
public final class ReplyStream implements Iterable<String>, AutoCloseable {
    private final Generation generation;

    ReplyStream(Generation generation) {
        this.generation = generation;
    }

    @Override
    public Iterator<String> iterator() {
        return new Iterator<>() {
            private @Nullable String next;

            @Override
            public boolean hasNext() {
                if (next == null) {
                    next = generation.nextPiece();
                }
                return next != null;
            }

            @Override
            public String next() {
                if (!hasNext()) {
                    throw new NoSuchElementException("The reply has ended.");
                }
                String piece = requireNonNull(next);
                next = null;
                return piece;
            }
        };
    }

    /**
     * In place of iterating: hands the listener each piece of reasoning, text and tool calls, on this thread, and gives
     * the whole reply at the end. If the listener throws, the reply is cancelled.
     */
    public Reply read(PieceListener listener) {
        try {
            ToolCall call = null;
            for (Delta delta = generation.nextDelta(); delta != null; delta = generation.nextDelta()) {
                if (!delta.reasoning().isEmpty()) {
                    listener.reasoning(delta.reasoning());
                }
                if (!delta.text().isEmpty()) {
                    listener.text(delta.text());
                }
                for (Delta.Call piece : delta.calls()) {
                    call = piece.id() != null
                            ? ToolCall.of(piece.id(), requireNonNull(piece.name()), piece.arguments())
                            : ToolCall.of(requireNonNull(call).id(), call.name(), piece.arguments());
                    listener.toolCall(piece.index(), call);
                }
            }
            return reply();
        } finally {
            cancel();
        }
    }

    /** Waits for the end, and gives the whole reply whether or not its pieces were read. */
    public Reply reply() {
        return new Reply(generation.await());
    }

    /** Stops the reply after the step in progress. What was written stays readable. */
    public void cancel() {
        generation.cancel();
    }

    /** Cancels the reply if it has not ended. */
    @Override
    public void close() {
        cancel();
    }
}
