package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.ranks.Job;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Seats;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import java.util.Locale;

/** What a network needs of memory, and the limits that it gets within a budget. */
public final class Sizing {
    /** Room for a few snapshots even where few requests run. */
    private static final int SPARE_SEATS = 8;

    private final Backend backend;
    private final LoadOptions options;
    private final int longest;
    private final int stripes;
    private final int sequences;
    private final boolean readsWholeTexts;
    private final Seats ring;

    /**
     * @param longest the most context that may be given
     * @param sequences how many whole contexts the cache should hold if they fit
     */
    Sizing(Network network, Backend backend, LoadOptions options, int longest, int stripes, int sequences) {
        this.backend = backend;
        this.options = options;
        this.stripes = stripes;
        this.sequences = sequences;
        readsWholeTexts = network.readsWholeTexts();
        this.longest = readsWholeTexts ? Math.min(longest, StepLimits.MAX_TOKENS) : longest;
        boolean rings = backend.hasRings() && !readsWholeTexts;
        ring = new Seats(
                1,
                rings
                        ? Seats.ringPages(
                                network.states(),
                                Capacity.wantedStepTokens(options),
                                options.context().orElse(longest),
                                stripes)
                        : 0);
    }

    /** What the whole network takes on one rank, without compiling it. */
    public static Job.Needs estimate(Network network, Backend backend, LoadOptions options, int longest) {
        return new Sizing(network, backend, options, longest, 1, 1).needs(network);
    }

    static KvType kvType(LoadOptions options) {
        return KvType.valueOf(options.kvType().toUpperCase(Locale.ROOT));
    }

    /** Of the whole network, or of one rank's part. */
    Job.Needs needs(Network part) {
        KvType type = kvType(options);
        return new Job.Needs(
                backend.weightBytes(part),
                Capacity.stepBytesPerToken(part),
                Math.ceilDiv(ring.bytesPerToken(part, type), stripes),
                ring.bytes(part, type));
    }

    StepLimits limits(Job.Needs needs, MemoryBudget memory) {
        int seats = seats(needs, memory);
        long seatBytes = seats * needs.seatBytes();
        StepLimits paged = Capacity.limits(
                options,
                longest,
                needs.weightBytes(),
                needs.stepBytesPerToken(),
                needs.tokenBytes(),
                new MemoryBudget(memory.bytes() - seatBytes, memory.promisedBytes(), memory.onGpu()),
                sequences);
        if (readsWholeTexts
                && paged.tokens() < paged.context()
                && options.stepTokens().isPresent()) {
            throw new LungoException(
                    "This model reads each text in one step, so step-tokens must be at least its context of %,d. Raise it, or lower context."
                            .formatted(paged.context()));
        }
        return new StepLimits(
                readsWholeTexts ? Math.max(paged.tokens(), paged.context()) : paged.tokens(),
                paged.sequences(),
                paged.context(),
                Math.ceilDiv(paged.pages(), stripes) * stripes,
                seats == 0 ? Seats.NONE : new Seats(seats, ring.ringPages()));
    }

    /** They may take a third of what the weights leave, and like pages cost nothing until they are used. */
    private int seats(Job.Needs needs, MemoryBudget memory) {
        if (needs.seatBytes() == 0) {
            return 0;
        }
        long wanted = options.prefixCache() ? 2L * sequences + SPARE_SEATS : options.parallel();
        long affordable = (memory.bytes() - needs.weightBytes()) / 3 / needs.seatBytes();
        return Math.clamp(Math.min(wanted, affordable), 1, StepLimits.MAX_PAGES / Math.max(1, ring.ringPages()));
    }
}
