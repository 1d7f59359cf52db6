package dev.lungo.graph.parallel;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.weights.Run;
import dev.lungo.graph.weights.SlicedWeight;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Some consecutive key heads of a delta net, with the value heads that they serve. */
record DeltaShare(DeltaShape whole, Run keyHeads) {
    /** Of one of {@link Op.DeltaRule}'s inputs. */
    List<Run> inputColumns(int input) {
        return switch (input) {
            case 0, 1 -> List.of(new Run(keyHeads.first() * whole.keySize(), keyHeads.count() * whole.keySize()));
            case 2 -> outputColumns();
            default -> valueColumns(1);
        };
    }

    List<Run> outputColumns() {
        return valueColumns(whole.valueSize());
    }

    Op.DeltaRule narrow(Op.DeltaRule op) {
        List<Run> channels = new ArrayList<>();
        for (int input = 0; input < 3; input++) {
            for (Run run : inputColumns(input)) {
                channels.add(new Run(input * whole.keyWidth() + run.first(), run.count()));
            }
        }
        return new Op.DeltaRule(
                new DeltaShape(
                        keyHeads.count(),
                        keyHeads.count() * whole.group(),
                        whole.keySize(),
                        whole.valueSize(),
                        whole.taps(),
                        whole.order()),
                SlicedWeight.rowsOf(op.convolution(), channels),
                SlicedWeight.columnsOf(op.decayRate(), valueColumns(1)),
                SlicedWeight.columnsOf(op.stepBias(), valueColumns(1)));
    }

    private List<Run> valueColumns(int size) {
        boolean grouped = whole.order() == DeltaShape.Order.GROUPED;
        int heads = keyHeads.count() * (grouped ? whole.group() : 1);
        return IntStream.range(0, grouped ? 1 : whole.group())
                .mapToObj(member -> new Run(whole.valueHead(keyHeads.first(), member) * size, heads * size))
                .toList();
    }
}
