package dev.lungo;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.backend.StepLimits;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.runtime.executor.WorkerPool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** How to load a model. Names are those of the command line's flags, in any case. */
public final class LoadOptions {
    private static final int MAX_QUEUE = 1_000_000;
    private static final LoadOptions DEFAULTS = builder().build();

    private final OptionalInt threads;
    private final OptionalInt context;
    private final OptionalInt stepTokens;
    private final OptionalInt cacheTokens;
    private final boolean prefixCache;
    private final int parallel;
    private final int maxQueue;
    private final String device;
    private final boolean sameBits;
    private final Optional<String> isa;
    private final Optional<String> quantize;
    private final String kvType;
    private final Optional<String> chatTemplate;
    private final String plans;
    private final Optional<Path> planStore;
    private final DownloadListener downloadListener;
    private final int contextParallel;
    private final Optional<String> cpMode;
    private final int tensorParallel;
    private final String check;
    private final Duration collectiveTimeout;

    private LoadOptions(Builder builder) {
        threads = builder.threads;
        context = builder.context;
        stepTokens = builder.stepTokens;
        cacheTokens = builder.cacheTokens;
        prefixCache = builder.prefixCache;
        parallel = builder.parallel;
        maxQueue = builder.maxQueue;
        device = builder.device;
        sameBits = builder.sameBits;
        isa = builder.isa;
        quantize = builder.quantize;
        kvType = builder.kvType;
        chatTemplate = builder.chatTemplate;
        plans = builder.plans;
        planStore = builder.planStore;
        downloadListener = builder.downloadListener;
        contextParallel = builder.contextParallel;
        cpMode = builder.cpMode;
        tensorParallel = builder.tensorParallel;
        check = builder.check;
        collectiveTimeout = builder.collectiveTimeout;
        Checks.within("cp times tp", contextParallel * tensorParallel, 1, Ranks.maxRanks());
        if (contextParallel > 1 && stepTokens.isPresent()) {
            Checks.within("With cp, step-tokens", stepTokens.getAsInt(), 1, StepLimits.MAX_TOKENS - parallel);
        }
        if (sameBits && tensorParallel > 2 && !device.equals("cpu")) {
            throw new IllegalArgumentException(
                    "On GPUs, same-bits allows tp 2 at most: among more ranks, the order of NCCL's sums depends on the batch. Use cp.");
        }
    }

    public static LoadOptions defaults() {
        return DEFAULTS;
    }

    public static Builder builder() {
        return new Builder();
    }

    public OptionalInt threads() {
        return threads;
    }

    public OptionalInt context() {
        return context;
    }

    public OptionalInt stepTokens() {
        return stepTokens;
    }

    public OptionalInt cacheTokens() {
        return cacheTokens;
    }

    public boolean prefixCache() {
        return prefixCache;
    }

    public int parallel() {
        return parallel;
    }

    public int maxQueue() {
        return maxQueue;
    }

    public String device() {
        return device;
    }

    public boolean sameBits() {
        return sameBits;
    }

    public Optional<String> isa() {
        return isa;
    }

    public Optional<String> quantize() {
        return quantize;
    }

    public String kvType() {
        return kvType;
    }

    public Optional<String> chatTemplate() {
        return chatTemplate;
    }

    public String plans() {
        return plans;
    }

    public Optional<Path> planStore() {
        return planStore;
    }

    public DownloadListener downloadListener() {
        return downloadListener;
    }

    public int contextParallel() {
        return contextParallel;
    }

    public Optional<String> cpMode() {
        return cpMode;
    }

    public int tensorParallel() {
        return tensorParallel;
    }

    public String collectiveCheck() {
        return check;
    }

    public Duration collectiveTimeout() {
        return collectiveTimeout;
    }

    /** Each method throws {@link IllegalArgumentException} for a value that could never work. */
    public static final class Builder {
        private OptionalInt threads = OptionalInt.empty();
        private OptionalInt context = OptionalInt.empty();
        private OptionalInt stepTokens = OptionalInt.empty();
        private OptionalInt cacheTokens = OptionalInt.empty();
        private boolean prefixCache = true;
        private int parallel = 64;
        private int maxQueue = 1024;
        private String device = "cpu";
        private boolean sameBits;
        private Optional<String> isa = Optional.empty();
        private Optional<String> quantize = Optional.empty();
        private String kvType = "f16";
        private Optional<String> chatTemplate = Optional.empty();
        private String plans = "heuristic";
        private Optional<Path> planStore = Optional.empty();
        private DownloadListener downloadListener = (_, _, _) -> {};
        private int contextParallel = 1;
        private Optional<String> cpMode = Optional.empty();
        private int tensorParallel = 1;
        private String check = "step";
        private Duration collectiveTimeout = Duration.ofMinutes(1);

        private Builder() {}

        /** For each rank. By default, one for each core of the rank's share of those that the process may really use. */
        public Builder threads(int threads) {
            this.threads = OptionalInt.of(Checks.within("threads", threads, 1, WorkerPool.maxThreads()));
            return this;
        }

        /** The most tokens in a prompt and its reply. By default the model's own limit, or as much as fits in memory. */
        public Builder context(int tokens) {
            context = OptionalInt.of(Checks.within("context", tokens, 1, StepLimits.MAX_CONTEXT));
            return this;
        }

        /**
         * The most tokens in one step. Longer prompts are read in chunks. By default 512 on the CPU for each context
         * rank, up to 8,192, and on a GPU 2,048 or as many as fit comfortably.
         */
        public Builder stepTokens(int tokens) {
            stepTokens = OptionalInt.of(Checks.within("step-tokens", tokens, 1, StepLimits.MAX_TOKENS));
            return this;
        }

        /**
         * How many tokens the cache holds for all calls together, which is also the longest context. By default as many
         * as fit in half of the memory that is left.
         */
        public Builder cacheTokens(int tokens) {
            cacheTokens =
                    OptionalInt.of(Checks.within("cache-tokens", tokens, 1, StepLimits.MAX_PAGES * StepLimits.PAGE));
            return this;
        }

        /** Whether calls that begin alike share the work for that beginning, as they do by default. Replies are the same. */
        public Builder prefixCache(boolean enabled) {
            prefixCache = enabled;
            return this;
        }

        /** The most calls in one step; by default 64. */
        public Builder parallel(int calls) {
            parallel = Checks.within("parallel", calls, 1, StepLimits.MAX_SEQUENCES);
            return this;
        }

        /** How many calls beyond those may wait before one gets a {@link QueueFullException}; by default 1,024. */
        public Builder maxQueue(int calls) {
            maxQueue = Checks.within("max-queue", calls, 0, MAX_QUEUE);
            return this;
        }

        /** {@code cpu}, the default; {@code cuda}, the first NVIDIA GPU; or {@code cuda:N}, counting from 0. */
        public Builder device(String device) {
            this.device = Checks.device(device);
            return this;
        }

        /**
         * Keeps a request's logits the same alone and in any batch, by admitting only plans that promise it. That always
         * holds on the CPU. On a GPU it is off by default, and the fastest plan wins.
         */
        public Builder sameBits(boolean required) {
            sameBits = required;
            return this;
        }

        /** The CPU's kernels: {@code avx512}, {@code avx512-base}, {@code avx2}, {@code vector} or {@code scalar}; by default the fastest. */
        public Builder isa(String isa) {
            this.isa = Optional.of(Checks.oneOf("isa", isa, "avx512", "avx512-base", "avx2", "vector", "scalar"));
            return this;
        }

        /** {@code q8_0} or {@code q4_0}: quantises a model of float weights while it loads. */
        public Builder quantize(String type) {
            quantize = Optional.of(Checks.oneOf("quantize", type, "q8_0", "q4_0"));
            return this;
        }

        /** What cached keys and values are rounded to: {@code f16}, the default, {@code f32} or {@code q8_0}. */
        public Builder kvType(String type) {
            kvType = Checks.oneOf("kv-type", type, "f32", "f16", "q8_0");
            return this;
        }

        /** The text of a Jinja template, in place of the model's own. */
        public Builder chatTemplate(String source) {
            chatTemplate = Optional.of(source);
            return this;
        }

        /**
         * What a kernel without a stored plan does: {@code heuristic}, the default, takes the best guess at once;
         * {@code tune} searches first; {@code frozen} fails the call. Results are the same under every plan, on a
         * GPU only with {@link #sameBits}.
         */
        public Builder plans(String mode) {
            plans = Checks.oneOf("plans", mode, "heuristic", "tune", "frozen");
            return this;
        }

        /** The file that keeps plans between runs. By default {@code plans.txt} in {@code LUNGO_HOME} or {@code ~/.cache/lungo}. */
        public Builder planStore(Path file) {
            planStore = Optional.of(file);
            return this;
        }

        public Builder downloadListener(DownloadListener listener) {
            downloadListener = requireNonNull(listener, "listener");
            return this;
        }

        /**
         * How many ranks share each step's tokens, and the cache. Ranks are threads, unless mpirun or srun has started a
         * process for each: see {@link Lungo#follow}.
         */
        public Builder contextParallel(int ranks) {
            contextParallel = Checks.within("cp", ranks, 1, Ranks.maxRanks());
            return this;
        }

        /** {@code ulysses} divides the cache by head, and {@code ring} by page. By default the former if the KV heads divide. */
        public Builder cpMode(String mode) {
            cpMode = Optional.of(Checks.oneOf("cp-mode", mode, "ulysses", "ring"));
            return this;
        }

        /** How many ranks share the weights, for each context rank. */
        public Builder tensorParallel(int ranks) {
            tensorParallel = Checks.within("tp", ranks, 1, Ranks.maxRanks());
            return this;
        }

        /** How often ranks compare their calls: {@code off}, {@code step}, the default, or {@code strict}. */
        public Builder collectiveCheck(String level) {
            check = Checks.oneOf("check", level, "off", "step", "strict");
            return this;
        }

        /** How long a rank waits for another within a step, before the model fails; by default a minute. */
        public Builder collectiveTimeout(Duration timeout) {
            if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(365)) > 0) {
                throw new IllegalArgumentException("timeout must be from 1 ms to a year.");
            }
            collectiveTimeout = timeout;
            return this;
        }

        public LoadOptions build() {
            return new LoadOptions(this);
        }
    }
}
