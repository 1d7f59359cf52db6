package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cuda.conformance.HeadMath.Rounding;
import dev.lungo.cuda.conformance.Layer.Norm;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.plans.PlanKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** One attention as a network, whose queries, keys and values come from tables, and one step of it. */
final class AttentionCase {
    /** A sequence's part of the step: {@code count} tokens after {@code past} that are in the cache. */
    record Chunk(int past, int count) {
        int length() {
            return past + count;
        }
    }

    private static final int VOCABULARY = 211;
    private static final int OUTPUT_BYTES_FEATURE = 4;

    private final Random random = new Random(1);
    private final Layer layer;
    private final List<Chunk> chunks;
    private final float[] queries;
    private final float[] keys;
    private final float[] values;
    private final float[] queryScale;
    private final float[] keyScale;
    private final int[][] ids;
    private final int[][] pages;
    private final StepLimits limits;

    private AttentionCase(Layer layer, List<Chunk> chunks) {
        this.layer = layer;
        this.chunks = chunks;
        // Scores spread over a few units, so that every key matters much to some query.
        queries = Numbers.gaussians(VOCABULARY * layer.width(), 1.5, random);
        keys = Numbers.gaussians(queries.length / layer.group(), 1, random);
        values = Numbers.gaussians(keys.length, 1, random);
        queryScale = Numbers.gaussians(layer.headSize(), 1.5, random);
        keyScale = Numbers.gaussians(layer.headSize(), 1, random);
        ids = chunks.stream()
                .map(chunk -> random.ints(chunk.length(), 0, VOCABULARY).toArray())
                .toArray(int[][]::new);
        int used = chunks.stream()
                .mapToInt(chunk -> StepLimits.pagesFor(chunk.length()))
                .sum();
        int context = chunks.stream().mapToInt(Chunk::length).max().orElseThrow();
        limits = new StepLimits(
                Math.max(context, chunks.stream().mapToInt(Chunk::count).sum()), chunks.size(), context, used + 3);
        List<Integer> free =
                new ArrayList<>(IntStream.range(0, limits.pages()).boxed().toList());
        Collections.shuffle(free, random);
        pages = chunks.stream()
                .map(chunk -> IntStream.range(0, StepLimits.pagesFor(chunk.length()))
                        .map(_ -> free.removeLast())
                        .toArray())
                .toArray(int[][]::new);
    }

    /** Checks every plan for this step, and gives their tags. Every slot that holds no token holds NaN. */
    static List<String> checkEveryPlan(Layer layer, Chunk... step) {
        return new AttentionCase(layer, List.of(step)).checkEveryPlan();
    }

    private List<String> checkEveryPlan() {
        try (Program program = Programs.onGpu(network(), limits, layer.cache())) {
            IntStream.range(0, limits.pages()).forEach(program::poison);
            fillCache(program);
            program.plans().misses().forEach(program.plans()::forgetMiss);
            step(program);
            List<Planner.Search<?>> searches = Programs.searches(program, this::isOwnKey);
            assertThat(searches).hasSize(1);
            Planner.Search<?> search = searches.getFirst();
            List<String> tags = Programs.tags(search);
            for (String tag : tags) {
                float[][] actual = Programs.under(search, tag, () -> step(program));
                if (actual != null) {
                    check(actual, Rounding.of(tag), tag + " of " + search.key());
                } else {
                    // cuDNN need not have a second engine, nor any for unusual heads.
                    assertThat(tag)
                            .as("a plan that failed to run")
                            .matches(layer.headSize() == 128 ? "cudnn-rank2" : "cudnn.*");
                }
            }
            return tags;
        }
    }

    private boolean isOwnKey(PlanKey key) {
        if (!key.family().startsWith("attention")) {
            return false;
        }
        long[] features = key.features();
        return features[OUTPUT_BYTES_FEATURE] == (layer.output() == RowFormat.BF16 ? 2 : 4)
                && features[OUTPUT_BYTES_FEATURE + 1]
                        == PlanKey.bucket(chunks.stream().mapToInt(Chunk::count).sum())
                && features[OUTPUT_BYTES_FEATURE + 2] == PlanKey.bucket(chunks.size());
    }

    private Network network() {
        int size = layer.headSize();
        List<TestWeight> scales = List.of(
                TestWeight.of(size, queryScale).named("q.weight"),
                TestWeight.of(size, keyScale).named("k.weight"));
        return Programs.network(scales, g -> {
            Value q = prepared(g, "q", table(g, queries), layer.queryEpsilon());
            Value k = prepared(g, "k", table(g, keys), layer.keyEpsilon());
            Value mixed = g.attend(q, k, table(g, values), layer.mask()).joinHeads();
            if (layer.output() == RowFormat.BF16) {
                mixed = mixed.project(TestWeight.bfloatIdentity(layer.width()));
                // Without a later layer, rows would be sampled between the attention and the product.
                Value heads = mixed.splitHeads(size);
                g.attend(heads, heads, heads, new Mask(1));
            }
            return mixed.sampledRows();
        });
    }

    private Value table(Graph g, float[] rows) {
        return g.embedTokens(TestWeight.of(rows.length / VOCABULARY, rows)).splitHeads(layer.headSize());
    }

    private Value prepared(Graph g, String name, Value heads, float epsilon) {
        Value x = layer.norm() == Norm.RMS || layer.norm() == Norm.RMS_APART ? g.rmsNorm(name, heads, epsilon) : heads;
        x = layer.rope() == null ? x : x.rotate(layer.rope());
        return layer.norm() == Norm.RMS_AFTER_ROTATION ? g.rmsNorm(name, x, epsilon) : x;
    }

    private Bounded prepared(float[] table, int id, int head, int position, float[] scale, float epsilon) {
        Bounded x = head(table, id, head);
        x = layer.norm() == Norm.RMS || layer.norm() == Norm.RMS_APART ? HeadMath.rmsNorm(x, scale, epsilon) : x;
        x = layer.rope() == null ? x : HeadMath.rotate(x, layer.rope(), position);
        return layer.norm() == Norm.RMS_AFTER_ROTATION ? HeadMath.rmsNorm(x, scale, epsilon) : x;
    }

    private Bounded head(float[] table, int id, int head) {
        return Bounded.exactly(table, id * (table.length / VOCABULARY) + head * layer.headSize(), layer.headSize());
    }

    private void fillCache(Program program) {
        for (int i = 0; i < chunks.size(); i++) {
            if (chunks.get(i).past() > 0) {
                program.step().clear();
                program.step().add(ids[i], 0, chunks.get(i).past(), pages[i], 0);
                program.run();
            }
        }
    }

    /** With new tokens each time, so that an output that a plan leaves unwritten is wrong. */
    private float[][] step(Program program) {
        program.step().clear();
        for (int i = 0; i < chunks.size(); i++) {
            Chunk chunk = chunks.get(i);
            for (int position = chunk.past(); position < chunk.length(); position++) {
                ids[i][position] = (ids[i][position] + 1) % VOCABULARY;
            }
            program.step().add(ids[i], chunk.past(), chunk.count(), pages[i], chunk.count());
        }
        program.run();
        return Programs.logits(program, layer.width());
    }

    private void check(float[][] actual, Rounding rounding, String what) {
        int firstRow = 0;
        for (int i = 0; i < chunks.size(); i++) {
            float[][] rows = Arrays.copyOfRange(
                    actual, firstRow, firstRow + chunks.get(i).count());
            for (int kvHead = 0; kvHead < layer.kvHeads(); kvHead++) {
                checkGroup(rows, ids[i], kvHead, rounding, what + ", " + chunks.get(i));
            }
            firstRow += rows.length;
        }
    }

    /** @param rows the outputs of the sequence's last tokens */
    private void checkGroup(float[][] rows, int[] sequence, int kvHead, Rounding rounding, String what) {
        List<Bounded> cachedKeys = new ArrayList<>();
        List<Bounded> cachedValues = new ArrayList<>();
        for (int position = 0; position < sequence.length; position++) {
            Bounded key = prepared(keys, sequence[position], kvHead, position, keyScale, layer.keyEpsilon());
            cachedKeys.add(HeadMath.stored(key, layer.cache(), rounding));
            cachedValues.add(HeadMath.stored(head(values, sequence[position], kvHead), layer.cache(), rounding));
        }
        for (int row = 0; row < rows.length; row++) {
            int position = sequence.length - rows.length + row;
            int first = layer.mask().firstVisible(position);
            for (int head = kvHead * layer.group(); head < (kvHead + 1) * layer.group(); head++) {
                Bounded query = prepared(queries, sequence[position], head, position, queryScale, layer.queryEpsilon());
                Bounded mixed = HeadMath.attend(
                        HeadMath.scaled(query, layer.scale(), rounding),
                        cachedKeys.subList(first, position + 1),
                        cachedValues.subList(first, position + 1),
                        rounding);
                (layer.output() == RowFormat.BF16 ? mixed.rounded(x -> Numbers.bfloat((float) x)) : mixed)
                        .check(rows[row], head * layer.headSize(), what + ", position " + position);
            }
        }
    }
}
