package dev.lungo.testing;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A program without a model. It keeps token ids in its pages as a real one keeps keys, and its likeliest next token is
 * a script's answer to the history that it finds there. So a wrong page, position or row shows in the output.
 */
public final class ScriptedProgram implements Program {
    /** For each step, the number of rows of each sequence. */
    public final List<List<Integer>> steps = Collections.synchronizedList(new ArrayList<>());

    public final AtomicInteger wholeRowsRead = new AtomicInteger();

    /** A step that holds it fails. */
    public volatile int refusedToken = -1;

    private final StepLayout layout;
    private final MemorySegment memory;
    private final StepBuffer step;
    private final int[] slots;
    private final int vocabulary;
    private final int mostLikeliest;
    private final BiConsumer<List<Integer>, float[]> script;
    private final Map<Integer, List<Integer>> histories = new HashMap<>();

    public ScriptedProgram(StepLimits limits, int vocabulary, Function<List<Integer>, Integer> script) {
        this(limits, vocabulary, 0, (history, logits) -> logits[script.apply(history)] = 100);
    }

    /** @param script writes the logits that follow a history into a row of zeros */
    public ScriptedProgram(
            StepLimits limits, int vocabulary, int mostLikeliest, BiConsumer<List<Integer>, float[]> script) {
        this.vocabulary = vocabulary;
        this.mostLikeliest = mostLikeliest;
        layout = new StepLayout(limits);
        memory = Arena.ofAuto().allocate(layout.bytes(), 4);
        step = new StepBuffer(layout, memory, vocabulary);
        slots = new int[limits.pages() * StepLimits.PAGE];
        this.script = script;
    }

    @Override
    public StepBuffer step() {
        return step;
    }

    @Override
    public void run() {
        for (int row = 0; row < step.tokens(); row++) {
            if (get(layout.token(row)) == refusedToken) {
                throw new IllegalStateException("refused");
            }
            slots[get(layout.slot(row))] = get(layout.token(row));
        }
        List<Integer> rows = new ArrayList<>();
        for (int sequence = 0; sequence < step.sequences(); sequence++) {
            long entry = layout.sequence(sequence);
            int table = get(entry + StepLayout.PAGE_TABLE);
            rows.add(get(entry + StepLayout.ROW_COUNT));
            for (int i = 0; i < rows.getLast(); i++) {
                int row = get(entry + StepLayout.FIRST_ROW) + i;
                histories.put(
                        row,
                        IntStream.rangeClosed(0, get(layout.position(row)))
                                .mapToObj(p -> slots[
                                        get(layout.page(table + p / StepLimits.PAGE)) * StepLimits.PAGE
                                                + p % StepLimits.PAGE])
                                .toList());
            }
        }
        steps.add(rows);
    }

    @Override
    public void readLogits(int sampledRow, float[] into) {
        wholeRowsRead.incrementAndGet();
        System.arraycopy(logits(sampledRow), 0, into, 0, into.length);
    }

    @Override
    public int mostLikeliest() {
        return mostLikeliest;
    }

    @Override
    public void readLikeliest(int sampledRow, int vocabulary, int count, int[] tokens, float[] logits) {
        Objects.checkIndex(count - 1, Math.min(mostLikeliest, vocabulary));
        float[] all = logits(sampledRow);
        // The sort is stable, and takes a NaN for the greatest. Adding zero makes -0 equal to 0.
        List<Integer> ranking = IntStream.range(0, vocabulary)
                .boxed()
                .sorted((a, b) -> Float.compare(all[b] + 0f, all[a] + 0f))
                .toList();
        for (int rank = 0; rank < count; rank++) {
            tokens[rank] = ranking.get(rank);
            logits[rank] = all[tokens[rank]];
        }
    }

    @Override
    public void poison(int page) {
        Arrays.fill(slots, page * StepLimits.PAGE, (page + 1) * StepLimits.PAGE, -1);
    }

    @Override
    public Plans plans() {
        return Plans.inMemory(PlanOptions.defaults());
    }

    @Override
    public List<PlanSearch> searches(TuningScope scope) {
        return List.of();
    }

    @Override
    public String kernels() {
        return "scripted";
    }

    @Override
    public int threads() {
        return 1;
    }

    @Override
    public String describe() {
        return "";
    }

    @Override
    public void close() {}

    private float[] logits(int sampledRow) {
        float[] logits = new float[vocabulary];
        script.accept(histories.get(get(layout.sampledRow(sampledRow))), logits);
        return logits;
    }

    private int get(long offset) {
        return memory.get(JAVA_INT, offset);
    }
}
