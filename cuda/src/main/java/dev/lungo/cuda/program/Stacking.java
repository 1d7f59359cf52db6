package dev.lungo.cuda.program;

import dev.lungo.cuda.weights.Matrix;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes one product of sibling projections whose weights have one type. Their outputs become columns of one tensor. */
final class Stacking {
    /** Where a tensor really lies. */
    record View(Tensor whole, int column) {}

    private final Map<Tensor, View> views = new HashMap<>();

    /** The nodes' inputs are still the tensors that they read, which {@link #view} then finds. */
    List<Node> apply(List<Node> nodes) {
        List<Node> result = new ArrayList<>();
        for (Node node : nodes) {
            if (node.op() instanceof Op.Project(List<Op.Projection> projections)) {
                Map<ElementType, List<Integer>> byType = new LinkedHashMap<>();
                for (int i = 0; i < projections.size(); i++) {
                    byType.computeIfAbsent(projections.get(i).weight().type(), _ -> new ArrayList<>())
                            .add(i);
                }
                byType.values().forEach(indices -> result.add(stack(node, projections, indices)));
            } else {
                result.add(node);
            }
        }
        return result;
    }

    View view(Tensor tensor) {
        return views.getOrDefault(tensor, new View(tensor, 0));
    }

    private Node stack(Node node, List<Op.Projection> projections, List<Integer> indices) {
        List<Op.Projection> parts = indices.stream().map(projections::get).toList();
        int width = parts.stream()
                .mapToInt(part -> Matrix.paddedRows(part.weight()))
                .sum();
        Tensor whole = new Tensor(node.output().rows(), width, RowFormat.F32);
        int column = 0;
        for (int index : indices) {
            views.put(node.outputs().get(index), new View(whole, column));
            column += Matrix.paddedRows(projections.get(index).weight());
        }
        return new Node(node.name(), new Op.Project(parts), node.inputs(), List.of(whole));
    }
}
