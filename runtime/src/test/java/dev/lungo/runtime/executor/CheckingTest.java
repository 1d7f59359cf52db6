package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckingTest {
    private static final ExecutorOptions CHECKING =
            ExecutorOptions.builder().checking(true).build();
    /** Memory as a kernel sees it: any address, no bounds. */
    private static final MemorySegment RAW = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final BufferUse INPUT = BufferUse.read(0, 100, 20);
    private static final BufferUse OUTPUT = BufferUse.write(0, 120, 20);

    private final Buffers buffers = page();

    private void run(Thunk... thunks) {
        ThunkExecutor.of(List.of(thunks), CHECKING).run(buffers, RunOptions.defaults());
    }

    private static TestThunk kernel(Consumer<RunContext> work) {
        return thunk("kernel").uses(INPUT, OUTPUT).does(work);
    }

    private static void poke(RunContext context, BufferUse use, long offset) {
        RAW.set(JAVA_BYTE, context.address(use) + offset, (byte) 7);
    }

    @Test
    void honestThunksGiveTheSameResult() {
        AddWorkload workload = new AddWorkload(100, new Random(1));
        Buffers arrays = workload.freshBuffers();
        ThunkExecutor.of(workload.thunks(), CHECKING).run(arrays, RunOptions.defaults());
        assertThat(AddWorkload.contents(arrays)).isDeepEqualTo(workload.expected());
    }

    @ParameterizedTest
    @CsvSource({
        "20, 'byte 140, past'",
        "-1, 'byte 119, before'",
        "4115, 'byte 4235, past'",
        "-4096, 'byte -3976, before'"
    })
    void rawWriteBesideARangeFailsTheRunAndReachesNoRealMemory(long offset, String where) {
        assertThatThrownBy(() -> run(kernel(context -> {
                    poke(context, OUTPUT, 0);
                    poke(context, OUTPUT, offset);
                })))
                .hasMessageContainingAll("Thunk kernel", where, "write of bytes [120, 140) of allocation 0");
        assertThat(buffers.allocation(0).toArray(JAVA_BYTE)).containsOnly(0);
    }

    @Test
    void rawWriteToAReadRangeFailsTheRun() {
        assertThatThrownBy(() -> run(kernel(context -> poke(context, INPUT, 19))))
                .hasMessageContainingAll("Thunk kernel", "changed byte 119", "read of bytes [100, 120)");
    }

    @Test
    void rawReadBesideARangeSeesNaN() {
        run(kernel(context -> {
            float beyond = RAW.get(JAVA_FLOAT, context.address(INPUT) + 20);
            float before = RAW.get(JAVA_FLOAT, context.address(INPUT) - 4);
            context.memory(OUTPUT).set(JAVA_FLOAT, 0, beyond);
            context.memory(OUTPUT).set(JAVA_FLOAT, 4, before);
        }));
        assertThat(buffers.allocation(0).get(JAVA_FLOAT, 120)).isNaN();
        assertThat(buffers.allocation(0).get(JAVA_FLOAT, 124)).isNaN();
    }

    @ParameterizedTest
    @CsvSource({"0,0,8,READ", "0,100,20,WRITE", "0,119,2,READ", "0,120,21,WRITE", "1,100,20,READ"})
    void askingForAnUndeclaredUseFails(int allocation, long offset, long length, Access access) {
        BufferUse use = new BufferUse(allocation, offset, length, access);
        assertThatThrownBy(() -> run(kernel(context -> context.address(use))))
                .hasMessageContainingAll("Thunk kernel", use.toString(), "did not declare");
        assertThatThrownBy(() -> run(kernel(context -> context.memory(use)))).hasMessageContaining("did not declare");
    }

    @Test
    void partOfADeclaredUseMayBeAskedFor() {
        run(kernel(context -> poke(context, BufferUse.write(0, 130, 2), 1)));
        assertThat(buffers.allocation(0).get(JAVA_BYTE, 131)).isEqualTo((byte) 7);
    }

    @ParameterizedTest
    @CsvSource({"9,false", "10,true", "19,true", "20,false", "29,false", "30,true", "49,true"})
    void overlappingRangesStayAliasedAndOnlyTheirWrittenPartsMayChange(int offset, boolean allowed) {
        BufferUse wide = BufferUse.read(0, 0, 40);
        Thunk inPlace = thunk("inPlace")
                .uses(BufferUse.write(0, 30, 20), wide, BufferUse.write(0, 10, 10))
                .does(context -> poke(context, wide, offset));
        if (allowed) {
            run(inPlace);
            assertThat(buffers.allocation(0).get(JAVA_BYTE, offset)).isEqualTo((byte) 7);
        } else {
            assertThatThrownBy(() -> run(inPlace)).hasMessageContaining("changed byte " + offset + ",");
        }
    }

    @Test
    void copyMovesButKeepsItsAlignmentAndTheBytesItDoesNotWrite() {
        MemorySegment memory = buffers.allocation(0).asSlice(3).fill((byte) 9);
        for (int offset = 0; offset < 70; offset++) {
            BufferUse use = BufferUse.write(0, offset, 5);
            AtomicLong seen = new AtomicLong();
            ThunkExecutor.of(List.of(thunk("t").uses(use).does(context -> seen.set(context.address(use)))), CHECKING)
                    .run(Buffers.of(List.of(memory)), RunOptions.defaults());
            assertThat(seen.get()).isNotEqualTo(memory.address() + offset);
            assertThat(seen.get() % 64).isEqualTo((3 + offset) % 64);
        }
        assertThat(memory.toArray(JAVA_BYTE)).containsOnly(9);
    }

    @Test
    void onlyDeclaredRangesAreTouched() {
        // Claims a terabyte of which one page exists, so work in proportion to the allocation could not go unnoticed.
        MemorySegment vast = buffers.allocation(0).reinterpret(1L << 40);
        ThunkExecutor.of(List.of(kernel(context -> poke(context, OUTPUT, 0))), CHECKING)
                .run(Buffers.of(List.of(vast)), RunOptions.defaults());
        assertThat(buffers.allocation(0).get(JAVA_BYTE, 120)).isEqualTo((byte) 7);
    }

    @Test
    void pendingThunkIsJudgedWhenItEnds() {
        Completion transfer = Completion.pending();
        AtomicReference<RunContext> held = new AtomicReference<>();
        Thunk late = thunk("late").uses(OUTPUT).starts(context -> {
            held.set(context);
            return transfer;
        });
        RunHandle handle = ThunkExecutor.of(List.of(late), CHECKING).start(buffers, RunOptions.defaults());
        poke(held.get(), OUTPUT, 20);
        transfer.complete();
        assertThatThrownBy(handle::await).hasMessageContainingAll("Thunk late", "byte 140");
    }

    @Test
    void nestedThunkIsHeldToItsOwnUsesAndNotItsNeighbours() {
        Thunk thief = thunk("thief").uses(INPUT).does(context -> poke(context, OUTPUT, 0));
        assertThatThrownBy(() -> run(Thunks.call("call", List.of(kernel(_ -> {}), thief))))
                .hasMessageContainingAll("Thunk thief", "did not declare");
    }

    @Test
    void writtenAllocationThatOverlapsAnotherIsRefused() {
        MemorySegment memory = buffers.allocation(0);
        ThunkExecutor executor = ThunkExecutor.of(List.of(thunk("t").uses(OUTPUT, BufferUse.read(1, 0, 8))), CHECKING);
        executor.run(Buffers.of(List.of(memory.asSlice(0, 200), memory.asSlice(200))), RunOptions.defaults());
        assertThatThrownBy(() -> executor.run(
                        Buffers.of(List.of(memory.asSlice(0, 201), memory.asSlice(200))), RunOptions.defaults()))
                .hasMessageContaining("allocation 1 shares its memory");
    }
}
