package dev.lungo.graph.backend;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StepBufferTest {
    private static final int VOCABULARY = 200;
    private static final StepLayout LAYOUT = new StepLayout(new StepLimits(8, 2, 70, 10));
    private static final int[] IDS = IntStream.range(100, 180).toArray();
    private static final int[] PAGES = {7, 2, 9};

    private final MemorySegment memory = MemorySegment.ofArray(new int[(int) LAYOUT.bytes() / 4]);
    private final StepBuffer step = new StepBuffer(LAYOUT, memory, VOCABULARY);

    @Test
    void chunksAreLaidOutOneAfterAnother() {
        step.add(IDS, 31, 3, PAGES, 1);
        step.add(IDS, 0, 2, new int[] {4}, 2);
        assertThat(contents())
                .containsExactly(
                        "5 tokens, 3 sampled, 2 sequences",
                        "token 131 at 31 in slot 255",
                        "token 132 at 32 in slot 64",
                        "token 133 at 33 in slot 65",
                        "token 100 at 0 in slot 128",
                        "token 101 at 1 in slot 129",
                        "sampled 2",
                        "sampled 3",
                        "sampled 4",
                        "3 rows from 0 at 31 in pages [7, 2]",
                        "2 rows from 3 at 0 in pages [4]");
    }

    @Test
    void aStepMayReachEveryLimitAtOnce() {
        int[] ids = with(with(IDS, 68, 0), 69, VOCABULARY - 1);
        step.add(ids, 66, 4, PAGES, 4);
        step.add(ids, 66, 4, new int[] {0, 1, 3}, 4);
        assertThat(contents())
                .startsWith("8 tokens, 8 sampled, 2 sequences")
                .contains("token 199 at 69 in slot 293", "token 0 at 68 in slot 100", "sampled 7")
                .endsWith("4 rows from 0 at 66 in pages [7, 2, 9]", "4 rows from 4 at 66 in pages [0, 1, 3]");
    }

    @Test
    void clearingEmptiesTheStep() {
        step.add(IDS, 31, 3, PAGES, 1);
        step.clear();
        assertThat(contents()).containsExactly("0 tokens, 0 sampled, 0 sequences");
        step.add(IDS, 0, 1, PAGES, 0);
        assertThat(contents())
                .containsExactly(
                        "1 tokens, 0 sampled, 1 sequences",
                        "token 100 at 0 in slot 224",
                        "1 rows from 0 at 0 in pages [7]");
    }

    /** Each differs in one way from three tokens at 63, one of them sampled. */
    static Stream<Arguments> badChunks() {
        return Stream.of(
                arguments("a negative id", with(IDS, 63, -1), 63, 3, PAGES, 1),
                arguments("an id past the vocabulary", with(IDS, 65, VOCABULARY), 63, 3, PAGES, 1),
                arguments("too few ids", Arrays.copyOf(IDS, 65), 63, 3, PAGES, 1),
                arguments("a negative position", IDS, -1, 3, PAGES, 1),
                arguments("a position past the context", IDS, 68, 3, PAGES, 1),
                arguments("a position that overflows", IDS, Integer.MAX_VALUE - 1, 3, PAGES, 1),
                arguments("no tokens", IDS, 63, 0, PAGES, 0),
                arguments("a negative count", IDS, 63, -1, PAGES, 0),
                arguments("the lowest count", IDS, 63, Integer.MIN_VALUE, PAGES, 0),
                arguments("more tokens than are left", IDS, 63, 6, PAGES, 1),
                arguments("a count that overflows", IDS, 63, Integer.MAX_VALUE, PAGES, 1),
                arguments("a negative page", IDS, 63, 3, with(PAGES, 2, -1), 1),
                arguments("a page past the cache", IDS, 63, 3, with(PAGES, 2, 10), 1),
                arguments("a bad page that is only read", IDS, 63, 3, with(PAGES, 0, 10), 1),
                arguments("a page whose slot wraps into the cache", IDS, 63, 3, with(PAGES, 1, 1 << 27), 1),
                arguments("too few pages", IDS, 63, 3, Arrays.copyOf(PAGES, 2), 1),
                arguments("a negative number of sampled rows", IDS, 63, 3, PAGES, -1),
                arguments("more sampled rows than tokens", IDS, 63, 3, PAGES, 4));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badChunks")
    void aBadChunkIsRefusedAndLeavesTheStepAsItWas(
            String fault, int[] ids, int first, int count, int[] pages, int sampled) {
        step.add(IDS, 31, 3, PAGES, 1);
        List<String> before = contents();
        assertThatThrownBy(() -> step.add(ids, first, count, pages, sampled), fault)
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(contents()).isEqualTo(before);

        step.add(IDS, 63, 3, PAGES, 1);
        assertThat(contents())
                .startsWith("6 tokens, 2 sampled, 2 sequences")
                .contains("token 165 at 65 in slot 289", "sampled 5")
                .endsWith("3 rows from 3 at 63 in pages [7, 2, 9]");
    }

    @Test
    void oneSequenceTooManyIsRefused() {
        step.add(IDS, 0, 1, PAGES, 1);
        step.add(IDS, 0, 1, PAGES, 1);
        List<String> before = contents();
        assertThatThrownBy(() -> step.add(IDS, 0, 1, PAGES, 1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(contents()).isEqualTo(before);
    }

    /** All that a kernel would read. */
    private List<String> contents() {
        assertThat(List.of(get(StepLayout.TOKEN_COUNT), get(StepLayout.SAMPLED_COUNT), get(StepLayout.SEQUENCE_COUNT)))
                .containsExactly(step.tokens(), step.sampled(), step.sequences());
        List<String> lines = new ArrayList<>();
        lines.add("%d tokens, %d sampled, %d sequences".formatted(step.tokens(), step.sampled(), step.sequences()));
        for (int row = 0; row < step.tokens(); row++) {
            lines.add("token %d at %d in slot %d"
                    .formatted(get(LAYOUT.token(row)), get(LAYOUT.position(row)), get(LAYOUT.slot(row))));
        }
        for (int i = 0; i < step.sampled(); i++) {
            lines.add("sampled " + get(LAYOUT.sampledRow(i)));
        }
        for (int i = 0; i < step.sequences(); i++) {
            long entry = LAYOUT.sequence(i);
            int count = get(entry + StepLayout.ROW_COUNT);
            int first = get(entry + StepLayout.FIRST_POSITION);
            List<Integer> pages = IntStream.range(0, StepLimits.pagesFor(first + count))
                    .mapToObj(page -> get(LAYOUT.page(get(entry + StepLayout.PAGE_TABLE) + page)))
                    .toList();
            lines.add("%d rows from %d at %d in pages %s"
                    .formatted(count, get(entry + StepLayout.FIRST_ROW), first, pages));
        }
        return lines;
    }

    private int get(long offset) {
        return memory.get(JAVA_INT, offset);
    }

    private static int[] with(int[] values, int index, int value) {
        int[] changed = values.clone();
        changed[index] = value;
        return changed;
    }
}
