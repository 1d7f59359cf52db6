package dev.lungo.models;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A name as families give it, such as {@code blk.3.ffn_up_exps.7.weight}, in its parts.
 *
 * @param block -1 outside the blocks
 * @param expert -1 if it is no expert's
 */
record TensorName(int block, String layer, int expert, String suffix) {
    private static final Pattern PARTS = Pattern.compile(
            "(?:blk\\.(\\d{1,9})\\.)?(.*?)(?:\\.(\\d{1,9}))?(\\.weight|\\.bias|\\.scale|)", Pattern.DOTALL);

    static TensorName parse(String name) {
        Matcher parts = PARTS.matcher(name);
        var _ = parts.matches();
        return new TensorName(number(parts.group(1)), parts.group(2), number(parts.group(3)), parts.group(4));
    }

    TensorName of(String otherLayer) {
        return new TensorName(block, otherLayer, expert, suffix);
    }

    boolean isBias() {
        return suffix.equals(".bias");
    }

    private static int number(@Nullable String digits) {
        return digits == null ? -1 : Integer.parseInt(digits);
    }
}
