package dev.lungo.models;

import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file's tensors by their own names, as vectors and matrices. It notes which were never taken. */
final class StoredWeights {
    final Set<String> untaken;
    private final Path model;
    private final Map<String, StoredTensor> tensors;

    StoredWeights(Path model, Map<String, StoredTensor> tensors) {
        this.model = model;
        this.tensors = tensors;
        untaken = new LinkedHashSet<>(tensors.keySet());
    }

    /** A stored vector or matrix of a type that Lungo implements. */
    static MappedWeight mapped(Path model, StoredTensor tensor) {
        return mapped(model, tensor, tensor.info().shape(), tensor.data());
    }

    @Nullable
    MappedWeight take(String name) {
        StoredTensor tensor = note(name);
        return tensor == null ? null : mapped(model, tensor);
    }

    /** One expert's weight, from a tensor of its own if the name has a #, and otherwise from a stack of all. */
    @Nullable
    Weight take(String name, int expert, int experts) {
        if (name.contains("#")) {
            return take(name.replace("#", Integer.toString(expert)));
        }
        StoredTensor stack = note(name);
        if (stack == null) {
            return mxfp4(note(name + "_blocks"), note(name + "_scales"), expert, experts);
        }
        long[] shape = stack.info().shape();
        MemorySegment own = layer(stack, expert, experts);
        return mapped(model, stack, Arrays.copyOfRange(shape, 1, shape.length), own);
    }

    private @Nullable Weight mxfp4(
            @Nullable StoredTensor codes, @Nullable StoredTensor scales, int expert, int experts) {
        if (codes == null || scales == null) {
            return null;
        }
        long[] shape = codes.info().shape();
        boolean fits =
                Stream.of(codes, scales).allMatch(tensor -> tensor.info().type().equals("U8"))
                        && shape.length == 4
                        && shape[3] == Mxfp4Weight.CODE_BYTES
                        && Math.max(shape[1], shape[2]) <= Tensor.MAX_WIDTH
                        && Arrays.equals(scales.info().shape(), Arrays.copyOf(shape, 3));
        if (!fits) {
            throw ModelFileException.damaged(
                    model,
                    "tensors %s and %s are not MXFP4 blocks and their scales".formatted(codes.name(), scales.name()));
        }
        return new Mxfp4Weight(
                codes.name(),
                (int) shape[1],
                (int) shape[2] * ElementType.MXFP4.blockElements(),
                layer(codes, expert, experts),
                layer(scales, expert, experts));
    }

    private MemorySegment layer(StoredTensor stack, int expert, int experts) {
        long[] shape = stack.info().shape();
        if (shape.length < 2 || shape[0] != experts) {
            throw new ModelFileException(
                    "In %s, tensor %s has shape %s, but the model's settings imply %d experts. Check that both come from one model."
                            .formatted(model, stack.name(), Arrays.toString(shape), experts));
        }
        long bytes = stack.data().byteSize() / experts;
        return stack.data().asSlice(expert * bytes, bytes);
    }

    private @Nullable StoredTensor note(String name) {
        untaken.remove(name);
        return tensors.get(name);
    }

    private static MappedWeight mapped(Path model, StoredTensor tensor, long[] given, MemorySegment data) {
        ElementType type = tensor.type();
        if (type == null) {
            throw new ModelFileException(
                    "In %s, tensor %s has type %s, which Lungo does not implement. Use a file with only these types: %s."
                            .formatted(model, tensor.name(), tensor.info().type(), List.of(ElementType.values())));
        }
        // A convolution of each channel on its own has a middle dimension of 1.
        long[] shape = given.length == 3 && given[1] == 1 ? new long[] {given[0], given[2]} : given;
        long columns = shape.length == 0 ? 0 : shape[shape.length - 1];
        long rows = shape.length == 2 ? shape[0] : 1;
        if (shape.length > 2 || Math.min(rows, columns) < 1 || Math.max(rows, columns) > Integer.MAX_VALUE) {
            throw ModelFileException.damaged(
                    model,
                    "tensor %s should be a vector or a matrix, but has shape %s"
                            .formatted(
                                    tensor.name(), Arrays.toString(tensor.info().shape())));
        }
        return new MappedWeight(tensor.name(), type, (int) rows, (int) columns, data);
    }
}
