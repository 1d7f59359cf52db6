package dev.lungo.text.template;

import java.util.HexFormat;

/** Python's {@code str} and {@code repr}. */
final class Printer {
    private static final HexFormat HEX = HexFormat.of();

    private Printer() {}

    static Text str(Object value) {
        if (value instanceof Text text) {
            return text;
        }
        return value instanceof Undefined ? Text.EMPTY : repr(value);
    }

    static Text repr(Object value) {
        TextBuilder out = new TextBuilder();
        write(value, out);
        return out.build();
    }

    private static void write(Object value, TextBuilder out) {
        Sandbox.enter();
        if (value instanceof Text text) {
            out.append(text.isMarkup() ? "Markup(" : "");
            quote(text, out);
            out.append(text.isMarkup() ? ")" : "");
        } else if (value instanceof Int integer) {
            out.append(integer.value().toString(), integer.literal());
        } else if (value instanceof Real real) {
            out.append(real.repr(), real.literal());
        } else if (value instanceof Boolean flag) {
            out.append(flag ? "True" : "False");
        } else if (value instanceof None) {
            out.append("None");
        } else if (value instanceof Seq seq) {
            sequence(seq, out);
        } else if (value instanceof Dict dict) {
            dictionary(dict, out);
        } else if (value instanceof Namespace namespace) {
            dictionary(namespace.attributes(), out.append("<Namespace "));
            out.append(">");
        } else {
            out.append(value instanceof Undefined ? "Undefined" : "<" + Values.typeName(value) + " object>");
        }
        Sandbox.leave();
    }

    private static void sequence(Seq seq, TextBuilder out) {
        if (seq.items() instanceof Seq.Range range) {
            out.append(range.repr());
            return;
        }
        boolean tuple = seq.kind() == Seq.Kind.TUPLE;
        boolean view = !seq.kind().isStored();
        out.append(tuple ? "(" : view ? seq.kind().pythonName() + "([" : "[");
        String separator = "";
        for (Object item : seq.items()) {
            write(item, out.append(separator));
            separator = ", ";
        }
        out.append(tuple ? (seq.items().size() == 1 ? ",)" : ")") : view ? "])" : "]");
    }

    private static void dictionary(Dict dict, TextBuilder out) {
        out.append("{");
        String separator = "";
        for (Dict.Entry entry : dict.entries()) {
            write(entry.key(), out.append(separator));
            write(entry.value(), out.append(": "));
            separator = ", ";
        }
        out.append("}");
    }

    private static void quote(Text text, TextBuilder out) {
        String quote = text.string().contains("'") && !text.string().contains("\"") ? "\"" : "'";
        out.append(quote);
        Strings.translate(text, out, c -> switch (c) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            case '\\' -> "\\\\";
            default -> c == quote.charAt(0) ? "\\" + quote : isPrintable(c) ? null : numericEscape(c);
        });
        out.append(quote);
    }

    static String numericEscape(int c) {
        if (c <= 0xff) {
            return "\\x" + HEX.toHexDigits((byte) c);
        }
        return c <= 0xffff ? "\\u" + HEX.toHexDigits((char) c) : "\\U" + HEX.toHexDigits(c);
    }

    static boolean isPrintable(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.PRIVATE_USE,
                    Character.UNASSIGNED,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR,
                    Character.SPACE_SEPARATOR -> c == ' ';
            default -> true;
        };
    }
}
