package dev.lungo.graph.compile;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import java.util.function.Function;

/** Rewrites a network as its family wrote it into the one that a back end lowers. */
public final class Passes {
    private Passes() {}

    /** @param inputFormat the form in which the back end's products over each weight type read their input */
    public static Network optimize(Network network, Function<ElementType, RowFormat> inputFormat) {
        Network fused = Fusion.residuals(Fusion.gates(SampleEarly.apply(Sinks.apply(network))));
        return Fusion.siblingProjections(EncodeInputs.apply(fused, inputFormat));
    }

    /** For passes that must know which rows are needed. {@link #optimize} does it too, to no further effect. */
    public static Network sampleEarly(Network network) {
        return SampleEarly.apply(network);
    }
}
