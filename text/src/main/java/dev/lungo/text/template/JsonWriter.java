package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code tojson} of {@code transformers}: Python's {@code json.dumps}, with no HTML escapes and keys in order. */
final class JsonWriter {
    private final TextBuilder out = new TextBuilder();
    private final boolean asciiOnly;
    private final @Nullable Text indent;
    private final Text itemSeparator;
    private final Text keySeparator;
    private final boolean sortKeys;

    private JsonWriter(Arguments options) {
        asciiOnly = options.flag(0);
        if (options.isNone(1)) {
            indent = null;
        } else {
            indent = options.get(1) instanceof Text text ? text : Strings.spaces(options.integer(1, 0));
        }
        if (options.isNone(2)) {
            itemSeparator = Text.of(indent == null ? ", " : ",");
            keySeparator = Text.of(": ");
        } else {
            List<Object> separators = Values.unpack(options.get(2), 2);
            itemSeparator = Values.text(separators.get(0));
            keySeparator = Values.text(separators.get(1));
        }
        sortKeys = options.flag(3);
    }

    static Text write(Object value, Arguments arguments) {
        JsonWriter writer =
                new JsonWriter(arguments.bind("tojson", 0, "ensure_ascii", "indent", "separators", "sort_keys"));
        writer.value(value, 0);
        return writer.out.build();
    }

    private void value(Object value, int level) {
        Sandbox.enter();
        if (value instanceof Text text) {
            string(text);
        } else if (value instanceof Dict dict) {
            object(dict, level);
        } else if (value instanceof Seq seq && seq.kind().isStored()) {
            out.append("[");
            for (int i = 0; i < seq.items().size(); i++) {
                startItem(i, level + 1);
                value(seq.items().get(i), level + 1);
            }
            close("]", seq.items().size(), level);
        } else {
            out.append(scalar(value));
        }
        Sandbox.leave();
    }

    private void object(Dict dict, int level) {
        List<Dict.Entry> entries = new ArrayList<>(dict.entries());
        if (sortKeys) {
            SequenceFilters.sort(entries, Dict.Entry::key, false);
        }
        out.append("{");
        for (int i = 0; i < entries.size(); i++) {
            startItem(i, level + 1);
            Dict.Entry entry = entries.get(i);
            string(entry.key() instanceof Text key ? key : scalar(entry.key()));
            out.append(keySeparator);
            value(entry.value(), level + 1);
        }
        close("}", entries.size(), level);
    }

    private void startItem(int index, int level) {
        if (index > 0) {
            out.append(itemSeparator);
        }
        newLine(level);
    }

    private void close(String bracket, int size, int level) {
        if (size > 0) {
            newLine(level);
        }
        out.append(bracket);
    }

    private void newLine(int level) {
        if (indent != null) {
            out.append("\n").repeat(indent, level);
        }
    }

    private static Text scalar(Object value) {
        if (value instanceof Real real && !Double.isFinite(real.value())) {
            return Text.made(Double.toString(real.value()), real.literal());
        } else if (value instanceof Int || value instanceof Real) {
            return Printer.repr(value);
        } else if (value instanceof Boolean || value instanceof None) {
            return Text.of(value instanceof None ? "null" : value.toString());
        }
        throw Values.refuse(value, "is not JSON serializable");
    }

    private void string(Text text) {
        out.append("\"");
        Strings.translate(text, out, c -> switch (c) {
            case '"' -> "\\\"";
            case '\\' -> "\\\\";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            case '\b' -> "\\b";
            case '\f' -> "\\f";
            default -> c < ' ' || (asciiOnly && c > '~') ? unitEscapes(c) : null;
        });
        out.append("\"");
    }

    private static String unitEscapes(int codePoint) {
        StringBuilder escapes = new StringBuilder();
        for (char unit : Character.toChars(codePoint)) {
            escapes.append("\\u").append(HexFormat.of().toHexDigits(unit));
        }
        return escapes.toString();
    }
}
