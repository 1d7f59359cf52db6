package dev.lungo.cpu.program;

import dev.lungo.graph.Graph;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.PlanMode;

/** A model of one table, which embeds a token and then multiplies it. */
interface OnlyWeight extends Weight, WeightSource {
    static ProgramOptions oneToken(int threads) {
        return new ProgramOptions(
                new StepLimits(1, 1, 1, 1),
                KvType.F16,
                threads,
                null,
                ExecutorOptions.defaults(),
                null,
                PlanMode.HEURISTIC,
                true,
                null);
    }

    default Network network() {
        return Graph.build(this, g -> {
            Weight table = g.weight(name(), rows(), columns());
            return g.embedTokens(table).sampledRows().project(table);
        });
    }

    @Override
    default Weight find(String wanted) {
        return this;
    }

    @Override
    default RuntimeException missing(String wanted) {
        return new IllegalStateException(wanted);
    }

    @Override
    default RuntimeException misshapen(Weight weight, int expectedRows, int expectedColumns) {
        return new IllegalStateException(weight.name());
    }
}
