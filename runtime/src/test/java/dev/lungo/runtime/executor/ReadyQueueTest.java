package dev.lungo.runtime.executor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.runtime.executor.ExecutorOptions.Queue;
import dev.lungo.runtime.executor.internal.ReadyQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReadyQueueTest {
    private static final long[] IDS = {0, 1, 2, 3, 4, 5};

    @ParameterizedTest
    @CsvSource({
        "FIFO, 5, 12, 345",
        "LIFO, 5, 54, 321",
        "PRIORITY, 5, 54, 321",
        "CRITICAL_PATH, 5, 54, 321",
        "FIFO, 4, 12, 34",
        "LIFO, 4, 4, 321",
        "PRIORITY, 4, 43, 21",
        "FIFO, 1, '', 1",
        "LIFO, 1, '', 1",
        "PRIORITY, 1, '', 1",
        "LIFO, 0, '', ''"
    })
    void popHalfGivesAwayWhatWouldBePoppedLast(Queue kind, int pushed, String kept, String given) {
        ReadyQueue queue = new ReadyQueue(kind, IDS, IDS);
        IntStream.rangeClosed(1, pushed).forEach(queue::push);
        ReadyQueue half = queue.emptyOfSameKind();
        queue.popHalfInto(half);
        assertThat(queue.cost())
                .isEqualTo(kept.chars().map(digit -> digit - '0').sum());
        assertThat(half.cost())
                .isEqualTo(given.chars().map(digit -> digit - '0').sum());
        assertThat(popAll(queue)).isEqualTo(kept);
        assertThat(popAll(half)).isEqualTo(given);
    }

    @Test
    void lowerIdWinsATie() {
        ReadyQueue queue = new ReadyQueue(Queue.PRIORITY, new long[] {1, 7, 1, 7, 9, 1}, IDS);
        IntStream.of(3, 5, 0, 1, 4, 2).forEach(queue::push);
        assertThat(popAll(queue)).isEqualTo("413025");
    }

    @ParameterizedTest
    @EnumSource(Queue.class)
    void queueThatGrowsAndWrapsPopsLikeAList(Queue kind) {
        Random random = new Random(3);
        long[] priorities = random.longs(5000, 0, 50).toArray();
        ReadyQueue queue = new ReadyQueue(kind, priorities, priorities);
        List<Integer> model = new ArrayList<>();
        for (int node = 0; node < priorities.length; node++) {
            queue.push(node);
            model.add(node);
            while (!model.isEmpty() && random.nextInt(5) < 2) {
                Integer expected = switch (kind) {
                    case FIFO -> model.getFirst();
                    case LIFO -> model.getLast();
                    case PRIORITY, CRITICAL_PATH ->
                        model.stream()
                                .reduce((a, b) -> priorities[b] > priorities[a] ? b : a)
                                .orElseThrow();
                };
                model.remove(/* element */ expected);
                assertThat(queue.pop()).isEqualTo(expected);
            }
        }
        assertThat(queue.size()).isEqualTo(model.size()).isGreaterThan(1024);
    }

    private static String popAll(ReadyQueue queue) {
        StringBuilder popped = new StringBuilder();
        while (!queue.isEmpty()) {
            popped.append(queue.pop());
        }
        return popped.toString();
    }
}
