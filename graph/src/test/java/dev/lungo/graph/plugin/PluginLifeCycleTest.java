package dev.lungo.graph.plugin;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class PluginLifeCycleTest {
    private static final PluginId ID = new PluginId("Fill", "2", "test");
    private static final List<InputProfile> SHAPE = List.of(
            InputProfile.of(DataType.INT32, Extent.ofValues(1, 1), Extent.ofValues(2, 3), Extent.ofValues(4, 9)));

    private final List<String> events = new ArrayList<>();
    private final PluginRegistry registry = new PluginRegistry();
    private final Plans plans = Plans.inMemory(PlanOptions.defaults());
    private final PluginBuilder builder = new PluginBuilder(plans);

    /**
     * A matrix of sevens whose shape is its input's values. Tactic 1 is slow, 2 is wrong, and 3 wants aligned rows.
     * Tactic 4 refuses to be set, and 5 refuses every shape.
     */
    private final class Fill implements PluginCreator, Plugin, PluginBuild, PluginRuntime {
        private final FieldValues values;
        private int tactic;

        Fill(FieldValues values) {
            this.values = values;
        }

        @Override
        public PluginId id() {
            return ID;
        }

        @Override
        public List<Field> fields() {
            return List.of(
                    new Field("tactics", Field.Type.INT32, Field.ANY_COUNT, true),
                    new Field("cache", Field.Type.TEXT, 1, false));
        }

        @Override
        public Plugin create(FieldValues given, Phase phase) {
            events.add("create " + phase);
            return new Fill(given);
        }

        @Override
        public Fill copy() {
            return new Fill(values);
        }

        @Override
        public List<DataType> outputTypes(List<DataType> inputTypes) {
            return List.of(DataType.INT32);
        }

        @Override
        public List<List<Dim>> outputShapes(List<List<Dim>> inputShapes) {
            return List.of(List.of(Dim.value(0, 0), Dim.value(0, 1)));
        }

        @Override
        public boolean supportsFormat(List<Format> upToPosition) {
            return true;
        }

        @Override
        public int formatLimit() {
            return values.ints("tactics").length > 1 ? 2 : 1;
        }

        @Override
        public long workspaceBytes(List<Port> inputs, List<Port> outputs) {
            return outputs.getFirst().most().length(1);
        }

        @Override
        public List<Integer> tactics() {
            return Arrays.stream(values.ints("tactics")).boxed().toList();
        }

        @Override
        public Optional<String> timingCacheId() {
            return values.has("cache") ? Optional.of(values.text("cache")) : Optional.empty();
        }

        @Override
        public FieldValues fieldsToSerialise() {
            return values;
        }

        @Override
        public Fill attach() {
            events.add("attach");
            return copy();
        }

        @Override
        public void detach() {
            events.add("detach");
        }

        @Override
        public void setTactic(int chosen) {
            events.add("tactic " + chosen);
            tactic = chosen;
            if (tactic == 4) {
                throw new IllegalArgumentException("It has no such tactic here.");
            }
        }

        @Override
        public void shapesChanged(List<Descriptor> inputs, List<Descriptor> outputs) {
            events.add("shape " + outputs.getFirst().shape());
            if (tactic == 5) {
                throw new IllegalArgumentException("It cannot take this shape.");
            }
        }

        @Override
        public void enqueue(Invocation call) {
            Descriptor out = call.outputs().getFirst();
            if (tactic == 1 || (tactic == 3 && out.format().layout() == Format.Layout.LINEAR)) {
                LockSupport.parkNanos(2_000_000);
            }
            for (long i = 0; i < out.length(0) * out.length(1); i++) {
                call.output(0)
                        .set(
                                JAVA_INT,
                                i / out.length(1) * out.rowStrideBytes() + 4 * (i % out.length(1)),
                                tactic == 2 ? 6 : 7);
            }
        }
    }

    private PluginOp build(FieldValues values) {
        if (registry.creators().isEmpty()) {
            registry.register(new Fill(FieldValues.none()));
        }
        return builder.build(registry.create(ID, values, PluginCreator.Phase.BUILD), SHAPE);
    }

    private static FieldValues tactics(int... ids) {
        return FieldValues.none().withInts("tactics", ids);
    }

    @Test
    void aLoneChoiceIsNotTimedAndGoesThroughEveryHook() {
        PluginOp op = registry.load(build(tactics()).serialise());
        assertThat(op.workspaceBytes()).isEqualTo(9);
        assertThat(op.largestOutputs().getFirst().shape()).containsExactly(4L, 9L);
        int[] out = new int[6];
        List<MemorySegment> in = List.of(MemorySegment.ofArray(new int[] {3, 2}));
        try (PluginContext context = op.newContext()) {
            for (Extent extent : List.of(Extent.ofValues(1, 1), Extent.ofValues(3, 2), Extent.ofValues(3, 2))) {
                context.setInputs(List.of(extent));
            }
            context.enqueue(in, List.of(MemorySegment.ofArray(out)), MemorySegment.ofArray(new byte[9]), 0);
            assertThatThrownBy(() -> context.enqueue(in, in, MemorySegment.ofArray(out), 0))
                    .hasMessageContaining("output 0 needs 24 bytes");
            assertThatThrownBy(() -> context.enqueue(in, in, MemorySegment.NULL, 0))
                    .hasMessageContaining("workspace");
            assertThatThrownBy(() -> context.setInputs(List.of(Extent.ofValues(5, 1))))
                    .hasMessageContaining("built for");
        }
        assertThat(out).containsOnly(7);
        assertThat(events)
                .containsExactly(
                        "create BUILD",
                        "create RUNTIME",
                        "attach",
                        "tactic 0",
                        "shape [1, 1]",
                        "shape [3, 2]",
                        "detach");
    }

    @Test
    void theFastestRightTacticAndFormatWinAndOnlyACacheIdKeepsThem() {
        for (FieldValues values : List.of(tactics(1, 2, 3), tactics(1, 2, 3).withText("cache", "é 1"))) {
            PluginOp op = build(values);
            assertThat(op.tactic()).isEqualTo(3);
            assertThat(op.largestOutputs().getFirst().format().layout()).isEqualTo(Format.Layout.ALIGNED_ROWS);
            events.clear();
            assertThat(build(values).tactic()).isEqualTo(3);
            assertThat(events.contains("attach")).isEqualTo(!values.has("cache"));
        }
    }

    @Test
    void anInstanceThatRefusesItsTacticIsDetached() {
        assertThatThrownBy(build(tactics(4))::newContext).hasMessageContaining("no such tactic");
        assertThat(events).endsWith("attach", "tactic 4", "detach");
    }

    @Test
    void aSearchDetachesAnInstanceThatRefusesItsShapes() {
        assertThat(build(tactics(3, 5)).tactic()).isEqualTo(3);
        assertThat(events).contains("tactic 5");
        assertThat(Collections.frequency(events, "detach")).isEqualTo(Collections.frequency(events, "attach"));
    }

    @Test
    void brokenContractsAndUnknownPluginsAreErrors() {
        assertThatThrownBy(() -> build(tactics(1, 0))).hasMessageContainingAll("test::Fill 2", "not 0");
        assertThatThrownBy(() -> build(tactics(1, 1))).hasMessageContaining("distinct");
        assertThatThrownBy(() -> registry.register(new Fill(FieldValues.none())))
                .hasMessageContaining("registered already");
        byte[] stored = build(tactics()).serialise();
        for (int length = 0; length < stored.length; length++) {
            byte[] cut = Arrays.copyOf(stored, length);
            assertThatThrownBy(() -> registry.load(cut))
                    .isInstanceOf(PluginException.class)
                    .hasMessageContaining("cut short");
        }
        assertThat(registry.remove(ID)).isTrue();
        assertThatThrownBy(() -> registry.load(stored)).hasMessageContaining("no plugin test::Fill 2");
    }

    @Test
    void aStoredOpThatNoBuildCouldHaveMadeIsRefused() {
        PluginOp op = build(tactics());
        Wiring sound = op.wiring;
        Dim one = Dim.constant(1);
        Dim lopsided = one;
        for (int i = 0; i < 100; i++) {
            lopsided = new Dim(Dim.Kind.MAX, 0, 0, List.of(lopsided));
        }
        List<Wiring> unsound = new ArrayList<>(List.of(
                new Wiring(sound.least(), List.of(), sound.outputShapes(), sound.formats(), 0, 0),
                new Wiring(sound.least(), sound.most(), sound.outputShapes(), List.of(), 0, 0),
                sound.with(-1, 0)));
        for (Dim axis : List.of(
                Dim.input(9, 0),
                Dim.value(0, 9),
                Dim.heldBy(9, one, one),
                Dim.constant(Long.MAX_VALUE).plus(one),
                lopsided)) {
            List<List<Dim>> shapes = new ArrayList<>(sound.outputShapes());
            shapes.set(0, List.of(axis));
            unsound.add(new Wiring(sound.least(), sound.most(), shapes, sound.formats(), 0, 0));
        }
        for (Wiring wiring : unsound) {
            assertThatThrownBy(() -> registry.load(new PluginOp(op.plugin, wiring).serialise()))
                    .hasMessageContaining("do not fit together");
        }
        byte[] renamed = new String(op.serialise(), ISO_8859_1)
                .replace("LINEAR", "SPIRAL")
                .getBytes(ISO_8859_1);
        assertThatThrownBy(() -> registry.load(renamed)).hasMessageContaining("one of [LINEAR");
    }

    @Test
    void shapesAreBoundedOverTheWholeProfile() {
        Dim x = Dim.input(0, 0);
        Dim three = Dim.constant(3);
        Map.of(
                        x.plus(three),
                        "5 10",
                        Dim.constant(9).minus(x),
                        "2 7",
                        x.times(x),
                        "4 49",
                        x.min(three),
                        "2 3",
                        x.max(three),
                        "3 7",
                        x.equalTo(three),
                        "0 1",
                        three.lessThan(x),
                        "0 1",
                        x.floorDiv(three),
                        "0 2",
                        x.ceilDiv(three),
                        "1 3")
                .forEach((dim, expected) -> {
                    long[] range = dim.range(List.of(Extent.of(2)), List.of(Extent.of(7)));
                    assertThat(range[0] + " " + range[1]).isEqualTo(expected);
                });
    }
}
