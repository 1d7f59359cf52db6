package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BuffersTest {
    private static void run(Buffers buffers, Thunk only) {
        ThunkExecutor.of(List.of(only)).run(buffers, RunOptions.defaults());
    }

    @Test
    void addressAndMemoryPointAtTheUse() {
        Buffers buffers = page();
        BufferUse use = BufferUse.write(0, 4088, 8);
        List<Long> seen = new ArrayList<>();
        run(
                buffers,
                thunk("t")
                        .uses(use)
                        .does(context -> seen.addAll(List.of(
                                context.address(use),
                                context.memory(use).address(),
                                context.memory(use).byteSize()))));
        long address = buffers.allocation(0).address() + 4088;
        assertThat(seen).containsExactly(address, address, 8L);
    }

    @ParameterizedTest
    @CsvSource({
        "0,4089,8,has 4096 bytes",
        "0,4097,0,has 4096 bytes",
        "1,0,0,only 1 allocations",
        "2147483647,0,1,only 1 allocations"
    })
    void useOutsideTheBuffersIsRefusedEveryTimeAndBeforeAnyThunkRuns(
            int allocation, long offset, long length, String problem) {
        List<String> log = new ArrayList<>();
        Buffers buffers = page();
        run(buffers, thunk("fits").reads(0));
        ThunkExecutor executor = ThunkExecutor.of(List.of(
                thunk("first").reads(0).logsTo(log),
                Thunks.call("call", List.of(thunk("t").uses(BufferUse.read(allocation, offset, length))))));
        assertThatThrownBy(() -> executor.run(buffers, RunOptions.defaults()))
                .hasMessageContainingAll("Thunk call", problem);
        assertThatThrownBy(() -> executor.start(buffers, RunOptions.defaults())).hasMessageContaining(problem);
        assertThat(log).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"-1,0,0", "0,-1,0", "0,0,-1", "0,9223372036854775807,1"})
    void impossibleRangeIsRefused(int allocation, long offset, long length) {
        assertThatThrownBy(() -> BufferUse.read(allocation, offset, length)).hasMessageContaining("is no range");
    }

    @Test
    void writeToReadOnlyMemoryIsRefused() {
        Buffers weights = Buffers.of(List.of(page().allocation(0).asReadOnly()));
        run(weights, thunk("reader").reads(0));
        assertThatThrownBy(() -> run(weights, thunk("writer").writes(0)))
                .hasMessageContainingAll("Thunk writer", "read-only");
    }

    @Test
    void closedMemoryIsRefusedEvenAfterItWasValidated() {
        ThunkExecutor executor = ThunkExecutor.of(List.of(thunk("t").reads(0)));
        Buffers buffers;
        try (Arena arena = Arena.ofConfined()) {
            buffers = Buffers.of(List.of(arena.allocate(8)));
            executor.run(buffers, RunOptions.defaults());
        }
        assertThatThrownBy(() -> executor.run(buffers, RunOptions.defaults())).hasMessageContaining("has been closed");
    }

    @Test
    void noAddressIsGivenOutsideNativeBuffers() {
        BufferUse use = BufferUse.write(0, 0, 8);
        long[] array = {0};
        Buffers heap = Buffers.of(List.of(MemorySegment.ofArray(array)));
        run(heap, thunk("t").uses(use).does(context -> context.memory(use).set(JAVA_LONG, 0, 5)));
        assertThat(array).containsExactly(5);
        assertThatThrownBy(() -> run(heap, thunk("t").uses(use).does(context -> context.address(use))))
                .hasMessageContaining("Java heap");
        assertThatThrownBy(() -> run(page(), thunk("t").does(context -> context.address(BufferUse.read(0, 4096, 1)))))
                .hasMessageContaining("outside the run's buffers");
    }
}
