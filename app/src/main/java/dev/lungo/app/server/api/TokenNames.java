package dev.lungo.app.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.tooling.Served;
import dev.lungo.tooling.stream.TokenScore;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Single tokens as the API shows them. */
record TokenNames(Served model) {
    /** What OpenAI's API sends for an impossible token, since JSON has no infinity. */
    private static final double IMPOSSIBLE = -9999;

    static double finite(TokenScore score) {
        return Double.isFinite(score.logProbability()) ? score.logProbability() : IMPOSSIBLE;
    }

    /** Parts of characters are spelled out, so that two such tokens do not look alike. */
    String of(int token) {
        byte[] bytes = model.bytes(token);
        String text = new String(bytes, UTF_8);
        return Arrays.equals(text.getBytes(UTF_8), bytes)
                ? text
                : "bytes:" + HexFormat.of().withPrefix("\\x").formatHex(bytes);
    }

    List<Integer> bytes(int token) {
        byte[] bytes = model.bytes(token);
        return IntStream.range(0, bytes.length)
                .mapToObj(i -> Byte.toUnsignedInt(bytes[i]))
                .toList();
    }

    /** How many code points begin in the token. */
    int characters(int token) {
        return (int) bytes(token).stream().filter(b -> (b & 0xc0) != 0x80).count();
    }
}
