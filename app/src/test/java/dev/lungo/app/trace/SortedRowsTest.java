package dev.lungo.app.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedRowsTest {
    @ParameterizedTest
    @CsvSource({"0, 10", "9, 10", "10, 10", "2000, 7", "2000, 256", "2000, 513"})
    void rowsComeBackSortedHoweverManySpilled(int count, int inMemory) {
        Random random = new Random(count);
        List<long[]> rows = Stream.generate(() -> new long[] {random.nextInt(-9, 9), random.nextLong()})
                .limit(count)
                .toList();
        List<long[]> drained = new ArrayList<>();
        try (SortedRows sorted = new SortedRows(2, inMemory)) {
            rows.forEach(sorted::add);
            sorted.drain(row -> drained.add(row.clone()));
        }
        assertThat(drained)
                .containsExactlyElementsOf(rows.stream().sorted(Arrays::compare).toList());
    }
}
