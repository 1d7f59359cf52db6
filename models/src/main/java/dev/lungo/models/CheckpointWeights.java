package dev.lungo.models;

import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.FloatRow;
import dev.lungo.graph.weights.QuantizedWeight;
import dev.lungo.graph.weights.Run;
import dev.lungo.graph.weights.SlicedWeight;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import dev.lungo.models.family.Config;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Hands one family the weights that it asks for, in one form whatever the file's. Used by one thread. */
final class CheckpointWeights implements WeightSource {
    private static final String EMBEDDING = "token_embd.weight";
    private static final String HEAD = "output.weight";
    /** These are small, and their errors would reach every token or change its experts. */
    private static final Set<String> KEPT_EXACT =
            Set.of("position_embd", "token_types", "ffn_gate_inp", "ssm_conv1d", "cls", "cls.output");

    private final Path model;
    private final StoredWeights stored;
    private final TensorNames names;
    private final Config config;
    private final @Nullable ElementType quantizeTo;
    private final boolean gatesQueries;
    private final Map<String, Weight> found = new HashMap<>();

    CheckpointWeights(
            Path model,
            Map<String, StoredTensor> tensors,
            TensorNames names,
            Config config,
            @Nullable ElementType quantizeTo) {
        this.model = model;
        this.names = names;
        this.config = config;
        this.quantizeTo = quantizeTo;
        stored = new StoredWeights(model, tensors);
        gatesQueries = config.layers().stream().anyMatch(layer -> layer.delta().isPresent());
    }

    @Override
    public @Nullable Weight find(String text) {
        Weight weight = found.get(text);
        if (weight == null) {
            TensorName name = TensorName.parse(text);
            weight = name.isBias()
                    ? bias(name, text)
                    : text.equals(HEAD) ? head() : quantized(name, converted(name, view(name)));
        }
        if (weight != null) {
            found.put(text, weight);
        }
        return weight;
    }

    @Override
    public ModelFileException missing(String text) {
        TensorName name = TensorName.parse(text);
        for (Part part;
                (names.stored(name).isEmpty() || name.layer().matches("attn_query.*|ssm_[qkv]"))
                        && (part = part(name)) != null; ) {
            name = name.of(part.whole());
        }
        String own = names.stored(name).stream().findFirst().orElse(text).replace("#", Integer.toString(name.expert()));
        String reason = text.equals(HEAD) ? ", and its configuration does not tie the head to the embedding" : "";
        String remedy = names.isGguf() && name.layer().equals("cls")
                ? "llama.cpp's converter drops this layer of BERT's rerankers, without which their scores are wrong. Use the safetensors."
                : "Download or convert the model again.";
        return new ModelFileException("%s has no tensor %s%s. %s".formatted(model, own, reason, remedy));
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
    void requireAllUsed(String architecture, Predicate<String> isSpare) {
        List<String> unused = stored.untaken.stream()
                .filter(name -> !isSpare.test(name) && !names.isSpare(name, config))
                .toList();
        if (!unused.isEmpty()) {
            String others = unused.size() == 1 ? "" : " and %,d more".formatted(unused.size() - 1);
            throw new ModelFileException(
                    "%s holds tensor %s%s, for which a %s model with its settings has no use. Lungo does not implement this variant."
                            .formatted(model, unused.getFirst(), others, architecture));
        }
    }

    private @Nullable Weight bias(TensorName name, String text) {
        if (!config.biased().contains(name.layer().replaceFirst("^attn_query.*", "attn_q"))
                && !name.layer().equals("ssm_dt")) {
            return null;
        }
        Weight bias = view(name);
        if (bias == null) {
            throw missing(text);
        }
        return bias;
    }

    /** As in {@code transformers}, a head that differs from the embedding is kept even where the two are said to be tied. */
    private @Nullable Weight head() {
        Weight head = take(TensorName.parse(HEAD));
        if (config.mayTieHead()) {
            boolean differs = head instanceof MappedWeight own
                    && take(TensorName.parse(EMBEDDING)) instanceof MappedWeight embedding
                    && !own.holdsTheSameAs(embedding);
            if (!differs) {
                return find(EMBEDDING);
            }
        }
        return quantized(TensorName.parse(HEAD), head);
    }

    private @Nullable Weight view(TensorName name) {
        Weight whole = take(name);
        if (whole != null) {
            return whole instanceof MappedWeight mapped && isTransposed(name) ? new TransposedWeight(mapped) : whole;
        } else if (name.layer().equals("token_embd") && config.mayTieHead()) {
            return take(TensorName.parse(
                    HEAD)); // Safetensors keeps one of two tied tensors, and some writers keep this one.
        }
        Part part = part(name);
        Weight fused = part == null ? null : view(name.of(part.whole()));
        return part == null || fused == null ? null : partOf(fused, part, name);
    }

    private Weight partOf(Weight fused, Part part, TensorName name) {
        int rows = name.isBias() ? 1 : part.outputs();
        int columns = name.isBias() ? part.outputs() : config.width();
        if (fused.rows() != rows
                || fused.columns() != columns
                || (name.isBias() && fused.type().isQuantized())) {
            throw misshapen(fused, rows, columns);
        }
        if (names.kind().equals("gpt_oss")) {
            int parity = part.runs().getFirst().first() == 0 ? 0 : 1;
            return name.isBias()
                    ? SlicedWeight.columnsOf(fused, alternating(parity, columns / 2))
                    : new AlternateRows(fused, parity);
        }
        return name.isBias() ? SlicedWeight.columnsOf(fused, part.runs()) : SlicedWeight.rowsOf(fused, part.runs());
    }

    /** A view, since thousands of experts would each hold thousands of runs. */
    private static List<Run> alternating(int parity, int count) {
        return new AbstractList<>() {
            @Override
            public Run get(int index) {
                return new Run(2 * index + parity, 1);
            }

            @Override
            public int size() {
                return count;
            }
        };
    }

    /** What llama.cpp's converter computes ahead. */
    private @Nullable Weight converted(TensorName name, @Nullable Weight weight) {
        if (weight == null || names.isGguf()) {
            return weight;
        }
        int skipped = weight.rows() - config.lengths().most();
        if (names.kind().equals("roberta") && name.layer().equals("position_embd") && skipped > 0) {
            return SlicedWeight.rowsOf(
                    weight, List.of(new Run(skipped, config.lengths().most())));
        } else if (weight.rows() > 1) {
            return weight;
        } else if (name.layer().equals("ssm_a")) {
            return FloatRow.mapping(weight, logarithm -> -StrictMath.exp(logarithm));
        }
        boolean storesOffsets = names.kind().equals("gemma3") || names.kind().startsWith("qwen3_5");
        return storesOffsets && name.layer().endsWith("_norm") && !name.layer().equals("ssm_norm")
                ? FloatRow.mapping(weight, offset -> 1 + offset)
                : weight;
    }

    private @Nullable Weight quantized(TensorName name, @Nullable Weight weight) {
        if (quantizeTo == null || weight == null || (!names.isGguf() && weight.type() == ElementType.MXFP4)) {
            return weight;
        }
        if (weight.type().isQuantized()) {
            throw new ModelFileException(
                    "%s is quantised already: tensor %s is %s. Load it as it is, or quantise the original model."
                            .formatted(model, weight.name(), weight.type()));
        }
        boolean wanted = weight.rows() > 1 && !KEPT_EXACT.contains(name.layer()) && QuantizedWeight.accepts(weight);
        return wanted ? new QuantizedWeight(weight, quantizeTo) : weight;
    }

    private @Nullable Weight take(TensorName name) {
        for (String own : names.stored(name)) {
            Weight weight = name.expert() < 0
                    ? stored.take(own)
                    : stored.take(
                            own,
                            name.expert(),
                            config.layers()
                                    .get(name.block())
                                    .mixture()
                                    .orElseThrow()
                                    .experts());
            if (weight != null) {
                return weight;
            }
        }
        return null;
    }

    private @Nullable Part part(TensorName name) {
        return name.block() < 0 ? null : Part.of(name.layer(), config.layers().get(name.block()), gatesQueries);
    }

    private boolean isTransposed(TensorName name) {
        return !name.isBias()
                && switch (names.kind()) {
                    case "gpt2" -> name.block() >= 0 && !name.layer().endsWith("_norm");
                    case "gpt_oss" -> name.expert() >= 0;
                    default -> false;
                };
    }
}
