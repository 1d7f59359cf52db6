package dev.lungo.graph.backend;

import dev.lungo.graph.parallel.Rank;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Everything but the network that shapes a program.
 *
 * @param threads 0 for as many as the machine really offers
 * @param isa a kernel set's name, or null for the fastest that works here
 * @param planStore null to keep plans only in memory
 * @param sameBits whether only plans may run under which a row's bits do not depend on its batch
 * @param kernelCache the folder for compiled kernels, or null to keep none
 * @param rank null unless the network is one rank's part
 */
public record ProgramOptions(
        StepLimits limits,
        KvType kvType,
        int threads,
        @Nullable String isa,
        ExecutorOptions executor,
        @Nullable PlanStore planStore,
        PlanMode planMode,
        boolean sameBits,
        @Nullable Path kernelCache,
        @Nullable Rank rank) {
    public ProgramOptions(
            StepLimits limits,
            KvType kvType,
            int threads,
            @Nullable String isa,
            ExecutorOptions executor,
            @Nullable PlanStore planStore,
            PlanMode planMode,
            boolean sameBits,
            @Nullable Path kernelCache) {
        this(limits, kvType, threads, isa, executor, planStore, planMode, sameBits, kernelCache, null);
    }
}
