package dev.lungo.models;

import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.QuantizedWeight;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import dev.lungo.models.family.Config;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hands one family the weights that it asks for, and notes which tensors it leaves. Used by one thread. */
final class CheckpointWeights implements WeightSource {
    private static final String EMBEDDING = "token_embd.weight";
    private static final String HEAD = "output.weight";
    private static final List<String> FUSED_LAYERS = List.of("attn_q", "attn_k", "attn_v");

    private final Path model;
    private final Map<String, StoredTensor> tensors;
    private final TensorNames names;
    private final Config config;
    private final @Nullable ElementType quantizeTo;
    private final Map<String, Weight> found = new HashMap<>();
    private final Set<String> unused;

    CheckpointWeights(
            Path model,
            Map<String, StoredTensor> tensors,
            TensorNames names,
            Config config,
            @Nullable ElementType quantizeTo) {
        this.model = model;
        this.tensors = tensors;
        this.names = names;
        this.config = config;
        this.quantizeTo = quantizeTo;
        unused = new LinkedHashSet<>(tensors.keySet());
        unused.removeIf(TensorNames::isRecomputed);
        if (names.equals(TensorNames.GGUF) && config.rope().rotatedElements() > 0) {
            unused.remove(TensorNames.ROPE_FACTORS);
        }
    }

    /** A stored vector or matrix of a type that Lungo implements. */
    static MappedWeight mapped(Path model, StoredTensor tensor) {
        ElementType type = tensor.type();
        if (type == null) {
            throw new ModelFileException(
                    "In %s, tensor %s has type %s, which Lungo does not implement. Use a file with only these types: %s."
                            .formatted(model, tensor.name(), tensor.info().type(), List.of(ElementType.values())));
        }
        long[] shape = tensor.info().shape();
        long columns = shape.length == 0 ? 0 : shape[shape.length - 1];
        long rows = shape.length == 2 ? shape[0] : 1;
        if (shape.length > 2 || Math.min(rows, columns) < 1 || Math.max(rows, columns) > Integer.MAX_VALUE) {
            throw ModelFileException.damaged(
                    model,
                    "tensor %s should be a vector or a matrix, but has shape %s"
                            .formatted(tensor.name(), Arrays.toString(shape)));
        }
        return new MappedWeight(tensor.name(), type, (int) rows, (int) columns, tensor.data());
    }

    @Override
    public @Nullable Weight find(String name) {
        Weight weight = found.get(name);
        if (weight == null) {
            weight = name.endsWith(".bias") ? bias(name) : name.equals(HEAD) ? head() : quantized(name, view(name));
        }
        if (weight != null) {
            found.put(name, weight);
        }
        return weight;
    }

    @Override
    public ModelFileException missing(String name) {
        String stored = names.stored(names.knows(TensorNames.layer(name)) ? name : fusedName(name));
        String reason = name.equals(HEAD) ? ", and its configuration does not tie the head to the embedding" : "";
        return new ModelFileException(
                "%s has no tensor %s%s. Download or convert the model again.".formatted(model, stored, reason));
    }

    @Override
    public ModelFileException misshapen(Weight weight, int expectedRows, int expectedColumns) {
        String shape = weight instanceof TransposedWeight ? "[%2$d, %1$d]" : "[%d, %d]";
        return new ModelFileException(
                "In %s, tensor %s has shape %s, but the model's settings imply %s. Check that both come from one model."
                        .formatted(
                                model,
                                weight.name(),
                                shape.formatted(weight.rows(), weight.columns()),
                                shape.formatted(expectedRows, expectedColumns)));
    }

    /** A tensor that nothing read belongs to a feature that the family lacks, so the logits would be wrong. */
    void requireAllUsed(String architecture) {
        if (!unused.isEmpty()) {
            String others = unused.size() == 1 ? "" : " and %,d more".formatted(unused.size() - 1);
            throw new ModelFileException(
                    "%s holds tensor %s%s, for which a %s model with its settings has no use. Lungo does not implement this variant."
                            .formatted(model, unused.iterator().next(), others, architecture));
        }
    }

    private @Nullable Weight bias(String name) {
        if (!config.biased().contains(TensorNames.layer(name))) {
            return null;
        }
        Weight bias = view(name);
        if (bias == null) {
            throw missing(name);
        }
        return bias;
    }

    /** As in {@code transformers}, a head that differs from the embedding is kept even where the two are said to be tied. */
    private @Nullable Weight head() {
        MappedWeight head = take(HEAD);
        if (config.mayTieHead()) {
            MappedWeight embedding = take(EMBEDDING);
            if (head == null || embedding == null || head.holdsTheSameAs(embedding)) {
                return find(EMBEDDING);
            }
        }
        return quantized(HEAD, head);
    }

    private @Nullable Weight view(String name) {
        MappedWeight whole = take(name);
        if (whole != null) {
            return isTransposed(name) ? new TransposedWeight(whole.name(), whole, 0, whole.columns()) : whole;
        }
        if (name.equals(EMBEDDING) && config.mayTieHead()) {
            return take(HEAD); // Safetensors keeps one of two tied tensors, and some writers keep this one.
        }
        int part = FUSED_LAYERS.indexOf(TensorNames.layer(name));
        MappedWeight fused = part < 0 || !names.knows("attn_qkv") ? null : take(fusedName(name));
        return fused == null ? null : partOf(fused, name, part);
    }

    /** The outputs of a fused layer are the queries, then the keys, then the values. */
    private Weight partOf(MappedWeight fused, String name, int part) {
        int queries = config.queryHeads() * config.headSize();
        int keys = config.kvHeads() * config.headSize();
        int first = part == 0 ? 0 : queries + (part - 1) * keys;
        int count = part == 0 ? queries : keys;
        String partName = fused.name() + "[" + FUSED_LAYERS.get(part) + "]";
        ElementType type = fused.type();
        if (name.endsWith(".bias")) {
            requireShape(fused, 1, queries + 2 * keys);
            return new MappedWeight(
                    partName, type, 1, count, fused.data().asSlice(type.bytes(first), type.bytes(count)));
        }
        if (isTransposed(name)) {
            requireShape(fused, config.width(), queries + 2 * keys);
            return new TransposedWeight(partName, fused, first, count);
        }
        requireShape(fused, queries + 2 * keys, config.width());
        return new MappedWeight(partName, type, count, fused.columns(), fused.slice(first, count));
    }

    /** A position table is small, and its error would reach every token. */
    private @Nullable Weight quantized(String name, @Nullable Weight weight) {
        if (quantizeTo == null || weight == null) {
            return weight;
        }
        if (weight.type().isQuantized()) {
            throw new ModelFileException(
                    "%s is quantised already: tensor %s is %s. Load it as it is, or quantise the original model."
                            .formatted(model, weight.name(), weight.type()));
        }
        boolean wanted = weight.rows() > 1 && !name.equals("position_embd.weight") && QuantizedWeight.accepts(weight);
        return wanted ? new QuantizedWeight(weight, quantizeTo) : weight;
    }

    private @Nullable MappedWeight take(String name) {
        StoredTensor tensor = tensors.get(names.stored(name));
        if (tensor == null) {
            return null;
        }
        unused.remove(tensor.name());
        return mapped(model, tensor);
    }

    private boolean isTransposed(String name) {
        return names.transposesBlocks()
                && name.startsWith("blk.")
                && name.endsWith(".weight")
                && !name.endsWith("_norm.weight");
    }

    private void requireShape(MappedWeight stored, int rows, int columns) {
        if (stored.rows() != rows || stored.columns() != columns) {
            throw misshapen(stored, rows, columns);
        }
    }

    private static String fusedName(String name) {
        return name.replace("." + TensorNames.layer(name) + ".", ".attn_qkv.");
    }
}
