package dev.lungo.engine.schedule;

import dev.lungo.engine.draft.PromptLookup;
import dev.lungo.engine.draft.StepCosts;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.graph.backend.StepLimits;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One sequence on its way through the model. Once it is submitted only the scheduler's thread may touch it, apart from
 * {@link #cancel()}.
 *
 * <p>A draft lies in {@link #tokens} beyond {@link #length}, and only during one step. Its client never sees it: while
 * the client appends what was drafted, the next logits just come without another step.
 */
public final class Request {
    /** What a request's logits are for. Called on the scheduler's thread, so it must be quick. */
    public interface Client {
        /**
         * Takes the logits at one position, once. After the last token's it must append more or finish, or the request
         * waits with its pages until someone does.
         *
         * @param logits can be read only during this call
         */
        void accept(Request request, int position, LogitsRow logits);

        /** The last call, after the request's pages have been returned. If it throws, it comes again with that. */
        void ended(@Nullable Throwable failure);

        /** Asked once after its request has finished. The answer takes over that one's place, and waits its turn. */
        default @Nullable Request successor() {
            return null;
        }
    }

    final Client client;
    final RequestTrace trace = new RequestTrace();
    int[] tokens;
    int length;
    /** How many tokens have their state in pages. While logits are delivered, that includes a draft. */
    int computed;
    /** The first position whose logits the client has yet to get. */
    int firstWanted;

    int[] pages = new int[0];
    int pageCount;
    /** How many of its first pages are in the prefix tree, and the last of those. */
    int sharedPages;

    PrefixTree.@Nullable Node prefix;
    boolean shares;
    /** -1 while it has none. */
    int seat = -1;
    /** The lengths at which its seat is worth a snapshot, each the end of a page. */
    private int[] marks = new int[0];

    PrefixTree.@Nullable Node latestInReply;
    boolean followsTool;
    int secondText = Integer.MAX_VALUE;

    String caller = "";
    /** Its number among all that have joined the queue. */
    long arrival;

    /** Where it holds a place, if it came through an engine. */
    @Nullable
    Places places;
    /** Was in a step that failed, and so takes its next one alone. */
    boolean suspect;
    /** Its tokens in the step being packed, with any draft. */
    int chunk;

    boolean finished;

    @Nullable
    Throwable failure;

    private volatile boolean cancelled;
    private volatile @Nullable Queue<Request> cancellations;

    private @Nullable PromptLookup lookup;
    private int maxLength;
    private int drafted;
    private int accepted;
    private long startNanos;
    private long allowedNanos = Long.MAX_VALUE;
    private boolean expired;
    final int promptLength;
    /** How much of the prompt it has ever had the state of, and how much of that it did not compute. */
    private int promptReached;

    private int cachedTokens;

    /** @param firstWanted logits are computed from this position on */
    public Request(int[] prompt, int firstWanted, Client client) {
        tokens = prompt.clone();
        length = prompt.length;
        promptLength = prompt.length;
        this.firstWanted = firstWanted;
        this.client = client;
    }

    public int length() {
        return length;
    }

    /**
     * Allows drafts, for a client that appends one token for each row of logits and never truncates.
     *
     * @param maxLength the most tokens that the model will have to read, which the context must hold
     */
    public void speculate(int maxLength) {
        this.maxLength = maxLength;
        lookup = new PromptLookup();
    }

    /** Lets it use others' pages and offer its own, for a client that never truncates. */
    public void sharePrefix() {
        shares = true;
    }

    /** Says that other prompts may well part from this one after this many tokens. */
    public void mark(int length) {
        marks = Arrays.copyOf(marks, marks.length + 1);
        marks[marks.length - 1] = length / StepLimits.PAGE * StepLimits.PAGE;
    }

    /** Says that its prompt ends with a tool's result, so that its snapshots matter only to the next request. */
    public void followTool() {
        followsTool = true;
    }

    /** The first mark beyond this length. */
    int nextMark(int length) {
        int next = Integer.MAX_VALUE;
        for (int mark : marks) {
            next = mark > length ? Math.min(next, mark) : next;
        }
        return next;
    }

    public void beginSecondText(int position) {
        secondText = position;
    }

    /** Waiting callers take turns. */
    public void queueAs(String caller) {
        this.caller = caller;
    }

    /** @param startNanos on the scheduler's clock */
    public void expireAfter(long startNanos, long nanos) {
        this.startNanos = startNanos;
        allowedNanos = nanos;
    }

    public boolean hasExpired() {
        return expired;
    }

    public int cachedTokens() {
        return cachedTokens;
    }

    public int drafted() {
        return drafted;
    }

    public int accepted() {
        return accepted;
    }

    /** Adds a token, and asks for its logits in place of any that are still due. */
    public void append(int token) {
        if (length + StepCosts.MAX_ROWS >= tokens.length) {
            tokens = Arrays.copyOf(tokens, 2 * (length + StepCosts.MAX_ROWS));
        }
        if (computed > length && tokens[length] == token) {
            accepted++;
        } else {
            dropDraft();
        }
        firstWanted = length;
        tokens[length++] = token;
        if (lookup != null) {
            lookup.follow(tokens, length);
        }
    }

    /** Forgets the tokens from {@code newLength} on. A seat is not wound back, so this is only for timing. */
    public void truncate(int newLength) {
        length = Objects.checkIndex(newLength, length + 1);
        computed = Math.min(computed, length);
        firstWanted = length;
    }

    public void finish() {
        finished = true;
    }

    void cancel() {
        cancelled = true;
        reportCancelling();
    }

    /** It may come there twice, if it is cancelled just now. */
    void reportCancellingTo(Queue<Request> queue) {
        cancellations = queue;
        reportCancelling();
    }

    private void reportCancelling() {
        Queue<Request> queue = cancellations;
        if (queue != null && cancelled) {
            queue.add(this);
        }
    }

    /** One that is over a century away counts as none, so that the difference of two deadlines cannot overflow. */
    boolean hasDeadline() {
        return allowedNanos < Long.MAX_VALUE / 2;
    }

    long deadlineNanos() {
        return startNanos + allowedNanos;
    }

    void checkDeadline(long nowNanos) {
        expired |= hasDeadline() && nowNanos - startNanos >= allowedNanos;
    }

    void addPage(int page) {
        if (pageCount == pages.length) {
            pages = Arrays.copyOf(pages, 2 * pageCount + 2);
        }
        pages[pageCount++] = page;
    }

    /** The prompt's tokens that have state for the first time, since this was last asked. */
    int newPromptTokens() {
        int before = promptReached;
        promptReached = Math.max(before, Math.min(computed, promptLength));
        return promptReached - before;
    }

    /** The same after pages were taken over from others. */
    int newCachedTokens() {
        int count = newPromptTokens();
        cachedTokens += count;
        return count;
    }

    int pending() {
        return length - computed;
    }

    /** The chance that a draft's token at this offset is accepted, if those before it are. 0 if there can be none. */
    double draftChance(int offset) {
        return lookup != null && length + offset < maxLength ? lookup.chance(offset) : 0;
    }

    /** Fills the part of the chunk that lies beyond the last token, and gives its size. */
    int writeDraft() {
        if (lookup == null) {
            return 0;
        }
        int count = chunk - pending();
        lookup.draft(tokens, length, count);
        drafted += count;
        return count;
    }

    void dropDraft() {
        computed = Math.min(computed, length);
    }

    boolean isOver() {
        return finished || cancelled || expired || failure != null;
    }

    /** A drafted position's logits are of use only once the client has appended that very token. */
    boolean wants(int position) {
        return !isOver() && position < Math.min(computed, length);
    }

    /** How many of this step's chunk need logits. */
    int wantedInChunk() {
        return Math.clamp(computed + chunk - firstWanted, 0, chunk);
    }
}
