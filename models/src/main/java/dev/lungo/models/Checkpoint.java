package dev.lungo.models;

import dev.lungo.graph.Graph;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.ModelFamily;
import dev.lungo.models.family.Purpose;
import dev.lungo.text.tokenizer.Tokenizer;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A model on disk, in either format. Each part is read when it is first asked for, so a model whose weights are absent
 * or unsupported still gives its tokenizer and template. Thread-safe. Any method may throw {@link ModelFileException}.
 */
public abstract sealed class Checkpoint implements AutoCloseable permits GgufCheckpoint, FolderCheckpoint {
    final Path path;
    final Arena arena;
    private final Lazy<Map<String, StoredTensor>> stored = new Lazy<>(this::readTensors);
    private final Lazy<Config> config = new Lazy<>(() -> checkedConfig(false));
    private final Lazy<Tokenizer> tokenizer = new Lazy<>(this::checkedTokenizer);

    Checkpoint(Path path, Arena arena) {
        this.path = path;
        this.arena = arena;
    }

    /** Opens a GGUF file, any part of a split one, or a folder as {@code transformers} saves it. */
    public static Checkpoint open(Path fileOrFolder) {
        if (!Files.exists(fileOrFolder)) {
            throw new ModelFileException(
                    fileOrFolder + " does not exist. Give the path of a GGUF file or of a safetensors folder.");
        }
        Arena arena = Arena.ofShared();
        try {
            return Files.isDirectory(fileOrFolder)
                    ? new FolderCheckpoint(fileOrFolder, arena)
                    : new GgufCheckpoint(GgufParts.first(fileOrFolder, arena), arena);
        } catch (RuntimeException | Error e) {
            arena.close();
            throw e;
        }
    }

    /** {@code GGUF} or {@code safetensors}. */
    public abstract String format();

    /** Refuses a model whose configuration Lungo cannot run, or that has no tokenizer. Needs no weights. */
    public void requireSupported() {
        contextLength();
        if (!hasTokenizer()) {
            tokenizer();
        }
    }

    /** The file's own name for its architecture, supported or not. */
    public abstract String architecture();

    /** The most positions for which {@link #network} is the model that its makers meant. Needs a supported model. */
    public int contextLength() {
        return config.get().lengths().most();
    }

    /** The context unless a longer one is asked for. */
    public int usualContext() {
        return config.get().lengths().usual();
    }

    public Purpose purpose() {
        return config.get().purpose();
    }

    /** As {@link ModelFamily#judges}. */
    public boolean judges() {
        return family().judges();
    }

    /**
     * The forward pass. Its weights can be read until this checkpoint closes.
     *
     * @param quantizeTo Q8_0 or Q4_0, for each float matrix with rows of whole blocks, position tables aside
     */
    public Network network(@Nullable ElementType quantizeTo) {
        return network(quantizeTo, 0);
    }

    /** The same for a context of this length, on which Phi-3's rotation depends. */
    public Network network(@Nullable ElementType quantizeTo, int context) {
        if (quantizeTo != null && quantizeTo != ElementType.Q8_0 && quantizeTo != ElementType.Q4_0) {
            throw new IllegalArgumentException("A model can be quantised to Q8_0 or Q4_0, not to " + quantizeTo + ".");
        }
        ModelFamily family = family();
        Config sizes = context > usualContext() ? checkedConfig(true) : config.get();
        CheckpointWeights weights = new CheckpointWeights(path, stored(), names(), sizes, quantizeTo);
        try {
            Network network = Graph.build(weights, graph -> family.logits(graph, sizes));
            weights.requireAllUsed(architecture(), name -> isSpare(name, sizes));
            return network;
        } catch (IllegalArgumentException e) {
            throw unfitting(e);
        }
    }

    /** Every tensor in the files, whatever the architecture and types. */
    public List<TensorInfo> tensors() {
        return stored().values().stream().map(StoredTensor::info).toList();
    }

    /** The main sizes, in order and as the file gives them, whatever the architecture. */
    public abstract Map<String, String> settings();

    public abstract boolean hasTokenizer();

    public Tokenizer tokenizer() {
        return tokenizer.get();
    }

    /** The Jinja source of the model's default template. */
    public abstract @Nullable String chatTemplate();

    /** The spellings that templates refer to as {@code bos_token}, {@code eos_token} and so on. */
    public abstract Map<String, String> specialTokens();

    /** Every token that ends a reply. Without a tokenizer, only those that the model gives by id. */
    public abstract Set<Integer> endTokens(@Nullable Tokenizer tokenizer);

    public abstract SamplingDefaults samplingDefaults();

    /** Unmaps the files. Reading a weight afterwards throws {@link IllegalStateException}. */
    @Override
    public synchronized void close() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }

    abstract Map<String, StoredTensor> readTensors();

    abstract Config readConfig(ModelFamily family, boolean beyondUsual);

    /** Whether the format has a use of its own for a tensor that the family leaves. */
    boolean isSpare(String tensor, Config config) {
        return false;
    }

    abstract Tokenizer readTokenizer() throws IOException;

    abstract TensorNames names();

    /** What this format calls the family. */
    abstract List<String> architectures(ModelFamily family);

    Map<String, StoredTensor> stored() {
        return stored.get();
    }

    private ModelFamily family() {
        List<String> supported = new ArrayList<>();
        for (ModelFamily family : ModelFamily.all()) {
            if (architectures(family).contains(architecture())) {
                return family;
            }
            supported.addAll(architectures(family));
        }
        throw new ModelFileException("%s has the architecture \"%s\", which Lungo does not implement. Supported: %s."
                .formatted(path, architecture(), String.join(", ", supported)));
    }

    private Config checkedConfig(boolean beyondUsual) {
        try {
            return readConfig(family(), beyondUsual);
        } catch (IllegalArgumentException e) {
            throw unfitting(e);
        }
    }

    private ModelFileException unfitting(IllegalArgumentException cause) {
        return new ModelFileException(path + " has settings that do not fit together. " + cause.getMessage(), cause);
    }

    private Tokenizer checkedTokenizer() {
        try {
            return readTokenizer();
        } catch (IllegalArgumentException e) {
            throw new ModelFileException("The tokenizer of %s cannot be used: %s".formatted(path, e.getMessage()), e);
        } catch (IOException e) {
            throw ModelFileException.unreadable(path, e);
        }
    }
}
