package dev.lungo.graph.compile;

import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.recording.Workload;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a node moves and computes, for the profiler. Bytes are the least that it must touch: each weight, row and cached
 * position once. Operations count the arithmetic of products and attention, and one for each element of other outputs.
 */
public final class NodeWork {
    private static final Pattern LAYER = Pattern.compile("blk\\.(\\d{1,9})\\b");

    private final Workload workload;
    private long fixedBytes;
    private long rowBytes;
    private long rowOperations;
    private long positionBytes;
    private long pairOperations;

    public NodeWork(Node node, KvType cacheType) {
        List<Workload.Operand> inputs = new ArrayList<>();
        for (Tensor input : node.inputs()) {
            inputs.add(new Workload.Operand(0, input.width(), input.format().name()));
            rowBytes += bytes(input);
        }
        for (Tensor output : node.outputs()) {
            rowBytes += bytes(output);
        }
        for (Weight weight : node.op() instanceof Op.Experts experts
                ? oneExpert(experts)
                : node.op().weights()) {
            inputs.add(new Workload.Operand(
                    weight.rows(), weight.columns(), weight.type().name()));
            fixedBytes += weight.bytes();
        }
        String kind = node.op().getClass().getSimpleName();
        String kernel = kind + " " + count(node, cacheType);
        Matcher layer = LAYER.matcher(node.name());
        workload = new Workload(
                node.name(),
                kind,
                kernel,
                layer.lookingAt() ? Integer.parseInt(layer.group(1)) : -1,
                arithmetic(node),
                inputs,
                new Workload.Cost(fixedBytes, rowBytes, rowOperations, positionBytes, pairOperations));
    }

    public Workload workload() {
        return workload;
    }

    /** Adds what depends on the op, and gives the type and shape by which its kernel is known. */
    private String count(Node node, KvType cacheType) {
        return switch (node.op()) {
            case Op.Project project -> {
                Set<String> types = new LinkedHashSet<>();
                long outputs = 0;
                for (Op.Projection projection : project.projections()) {
                    types.add(projection.weight().type().name());
                    outputs += projection.weight().rows();
                }
                rowOperations = 2 * outputs * node.input().width();
                yield String.join("+", types) + " " + outputs + "x"
                        + node.input().width();
            }
            case Op.Lookup _, Op.LookupShard _ -> {
                Weight table = node.op().weights().getFirst();
                rowBytes += fixedBytes / table.rows();
                fixedBytes = 0;
                yield table.type() + " " + node.output().width();
            }
            case Op.Experts op -> {
                // More tokens read more experts, but which is not known ahead.
                fixedBytes *= op.mixture().used();
                rowOperations = 6L
                        * op.mixture().used()
                        * op.mixture().width()
                        * node.output().width();
                yield "%s %d of %d, %dx%d"
                        .formatted(
                                oneExpert(op).getFirst().type(),
                                op.mixture().used(),
                                op.mixture().experts(),
                                op.mixture().width(),
                                node.output().width());
            }
            case Op.DeltaRule op -> {
                DeltaShape shape = op.shape();
                fixedBytes += 2 * shape.stateBytes();
                rowOperations = 7L * shape.keySize() * shape.valueWidth();
                yield shape.valueHeads() + "x" + shape.keySize() + "x" + shape.valueSize();
            }
            case Op.StoreKv store -> {
                KvState cache = store.state();
                rowBytes += cacheType.bytesPerToken(List.of(cache));
                yield cacheType + " " + cache.heads() + "x" + cache.headSize();
            }
            case Op.Attend attend -> {
                KvState cache = attend.state();
                positionBytes = cacheType.bytesPerToken(List.of(cache));
                pairOperations = 4L * attend.queryHeads() * cache.headSize();
                yield cacheType + " " + attend.queryHeads() + "x" + cache.headSize();
            }
            default -> {
                rowOperations = node.output().width();
                yield Integer.toString(node.output().width());
            }
        };
    }

    private static List<Weight> oneExpert(Op.Experts op) {
        return Stream.of(op.gate(), op.up(), op.down())
                .map(all -> all.getFirst().weight())
                .toList();
    }

    private static String arithmetic(Node node) {
        return switch (node.op() instanceof Op.Project || node.op() instanceof Op.Experts
                ? node.input().format()
                : RowFormat.F32) {
            case Q8 -> "int8";
            case BF16 -> "bf16";
            case F32, PADDED_F32 -> "f32";
        };
    }

    private static long bytes(Tensor tensor) {
        return (long) tensor.width() * tensor.format().blockBytes() / RowFormat.BLOCK;
    }
}
