package dev.lungo.growth;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded text of any length. Its numbers keep it from repeating itself. */
final class Prose {
    private static final List<String> WORDS =
            List.of("the ", "sky ", "is ", "blue, ", "because ", "air ", "Café ", "光", "scatters. ", "\n", "it's ");

    private Prose() {}

    static String of(int characters, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder text = new StringBuilder();
        while (text.length() < characters) {
            text.append(
                    random.nextInt(8) == 0 ? random.nextInt(10_000) + " " : WORDS.get(random.nextInt(WORDS.size())));
        }
        return text.substring(0, characters);
    }

    static List<String> sentences(int count) {
        return IntStream.range(0, count).mapToObj(seed -> of(60, seed)).toList();
    }
}
