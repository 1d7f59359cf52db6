package dev.lungo.engine.schedule;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One sequence on its way through the model. Once it is submitted only the scheduler's thread may touch it, apart from
 * {@link #cancel()}.
 */
public final class Request {
    /** What a request's logits are for. Called on the scheduler's thread, so it must be quick. */
    public interface Client {
        /**
         * Takes the logits at one position, once. After the last token's it must append more or finish, or the request
         * waits with its pages until someone does.
         *
         * @param logits may be overwritten, but not kept
         */
        void accept(Request request, int position, float[] logits);

        /** The last call, after the request's pages have been returned. */
        void ended(@Nullable Throwable failure);
    }

    final Client client;
    int[] tokens;
    int length;
    /** How many tokens have their state in pages. */
    int computed;
    /** The first position whose logits the client has yet to get. */
    int firstWanted;

    int[] pages = new int[0];
    int pageCount;
    /** Its tokens in the step being packed. */
    int chunk;

    boolean finished;

    @Nullable
    Throwable failure;

    private volatile boolean cancelled;

    /** @param firstWanted logits are computed from this position on */
    public Request(int[] prompt, int firstWanted, Client client) {
        tokens = prompt.clone();
        length = prompt.length;
        this.firstWanted = firstWanted;
        this.client = client;
    }

    public int length() {
        return length;
    }

    /** Adds a token, and asks for its logits in place of any that are still due. */
    public void append(int token) {
        if (length == tokens.length) {
            tokens = Arrays.copyOf(tokens, Math.max(16, 2 * length));
        }
        firstWanted = length;
        tokens[length++] = token;
    }

    /** Forgets the tokens from {@code newLength} on, and their state. */
    public void truncate(int newLength) {
        length = Objects.checkIndex(newLength, length + 1);
        computed = Math.min(computed, length);
        firstWanted = length;
    }

    public void finish() {
        finished = true;
    }

    public boolean isCancelled() {
        return cancelled;
    }

    void cancel() {
        cancelled = true;
    }

    int pending() {
        return length - computed;
    }

    boolean isOver() {
        return finished || cancelled || failure != null;
    }

    /** How many of this step's chunk need logits. */
    int wantedInChunk() {
        return Math.clamp(computed + chunk - firstWanted, 0, chunk);
    }
}
