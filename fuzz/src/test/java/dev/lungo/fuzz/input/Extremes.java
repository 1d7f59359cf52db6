package dev.lungo.fuzz.input;

import java.util.List;
import java.util.stream.Stream;

/** Values at which parsers tend to break. */
public final class Extremes {
    public static final List<Long> INTEGERS = Stream.of(
                    "0 1 -1 2 3 4 7 8 -2 31 32 33 64 255 256 1000 1024 4096 65535 65536 1000000 16777215 16777216",
                    "999999999 1073741824 2147483646 2147483647 2147483648 -2147483648 -2147483649 4294967295",
                    "4294967296 3999999999999999 -3999999999999999 4611686018427387904 9223372036854775807",
                    "-9223372036854775808")
            .flatMap(line -> Stream.of(line.split(" ")))
            .map(Long::valueOf)
            .toList();

    /** As text, since some fit no Java number. */
    public static final List<String> NUMBERS = Stream.concat(
                    INTEGERS.stream().map(String::valueOf),
                    Stream.of(
                            ("0.5 -0.5 1.0 -0.0 2.5 1e-7 1e-45 4.9e-324 1e-999 1e16 3e38 1.7976931348623157e308 -1e308"
                                            + " 1e999 1e-2147483649 9223372036854775808 -99999999999999999999999999 NaN")
                                    .split(" ")))
            .toList();

    public static final List<String> TEXTS = List.of(
            "",
            " ",
            "a",
            "\n",
            "\r\n",
            "\0",
            "\"",
            "\\",
            "é",
            "İß",
            "e\u0301",
            "▁",
            "日本",
            "🌊",
            "\ud83c",
            "\udf0a",
            "\ufeff",
            "٣",
            "%s%",
            "{0}$1",
            "a b  c\n\nd\t",
            "a".repeat(300));

    private Extremes() {}
}
