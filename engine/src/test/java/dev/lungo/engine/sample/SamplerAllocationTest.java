package dev.lungo.engine.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class SamplerAllocationTest {
    private static final int VOCABULARY = 1000;
    private static final int DRAWS = 2000;

    /** Logits that fall with the token's id. */
    private static final class FallingRow implements LogitsRow {
        private final float[] all = new float[VOCABULARY];
        private final int mostLikeliest;

        FallingRow(int mostLikeliest) {
            this.mostLikeliest = mostLikeliest;
        }

        @Override
        public float[] readAll() {
            for (int token = 0; token < VOCABULARY; token++) {
                all[token] = -0.01f * token;
            }
            return all;
        }

        @Override
        public int mostLikeliest() {
            return mostLikeliest;
        }

        @Override
        public void readLikeliest(int vocabulary, int count, int[] tokens, float[] logits) {
            System.arraycopy(readAll(), 0, logits, 0, count);
            for (int rank = 0; rank < count; rank++) {
                tokens[rank] = rank;
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 0", "0, 1, 256", "1, 1, 0", "1, 1, 256", "1, 0.9, 0", "1, 0.9, 256"})
    void aSteadyDrawAllocatesNothing(double temperature, double topP, int mostLikeliest) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Sampler sampler = new Sampler(new Sampling(temperature, 200, topP, 0, 1, 0, 0, 1), new int[0], VOCABULARY);
        LogitsRow row = new FallingRow(mostLikeliest);
        sampler.next(row, 0);
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int position = 0; position < DRAWS; position++) {
            sampler.next(row, position);
        }
        // The smallest object has 16 bytes.
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(DRAWS);
    }
}
