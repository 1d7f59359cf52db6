package dev.lungo.text.template;

import java.math.RoundingMode;
import java.util.Iterator;
import java.util.List;

/** Python's {@code text % values}, and so Jinja's {@code format} filter. */
final class PercentFormat {
    private final Text format;
    private final Cursor in;
    private final Object values;
    private final Iterator<Object> positional;

    private PercentFormat(Text format, Object values) {
        this.format = format;
        this.in = new Cursor(format.string());
        this.values = values;
        this.positional =
                (values instanceof Seq seq && seq.kind() == Seq.Kind.TUPLE ? seq.items() : List.of(values)).iterator();
    }

    static Text format(Text format, Object values) {
        Sandbox.spend(format.length());
        return new PercentFormat(format, values).run().withMarkup(format.isMarkup());
    }

    private Text run() {
        TextBuilder out = new TextBuilder();
        while (!in.atEnd()) {
            int start = in.at;
            in.takeWhile(c -> c != '%');
            out.append(format, start, in.at);
            if (in.take("%%")) {
                out.append(format, in.at - 1, in.at);
            } else if (in.take("%")) {
                int percent = in.at - 1;
                Text field = field();
                out.append(format.substring(percent, in.at).hasLiteral() ? Text.made(field.string(), true) : field);
            }
        }
        // Python lets anything with items go unused, in case it was meant for named fields.
        boolean mayBeUnused = values instanceof Dict
                || values instanceof Undefined
                || (values instanceof Seq seq && seq.kind() != Seq.Kind.TUPLE);
        if (positional.hasNext() && !mayBeUnused) {
            throw TemplateException.failure("a format string got more values than it has fields");
        }
        return out.build();
    }

    private Text field() {
        Object named = in.take("(") ? named() : null;
        String flags = in.takeWhile(c -> "-+ #0".indexOf(c) >= 0);
        FormatSpec spec = new FormatSpec();
        int width = in.take("*") ? Int.index(next()) : in.number();
        spec.width = Math.abs(width);
        if (in.take(".")) {
            spec.precision = in.take("*") ? Math.max(0, Int.index(next())) : in.number();
        }
        char type = in.takeAny("srdiuoxXceEfFgG");
        if (type == 0) {
            throw TemplateException.failure("a format string has an unknown or incomplete field");
        }
        Object value = named == null ? next() : named;
        spec.align = flags.contains("-") || width < 0 ? '<' : '>';
        if (type == 's' || type == 'r' || (type == 'c' && value instanceof Text)) {
            return spec.format(StringMethods.inserted(format, type == 'r' ? Printer.repr(value) : Printer.str(value)));
        }
        spec.type = type == 'i' || type == 'u' ? 'd' : type;
        spec.sign = flags.contains("+") ? '+' : flags.contains(" ") ? ' ' : '-';
        spec.alternate = flags.contains("#");
        if (flags.contains("0") && spec.align == '>') {
            spec.align = '=';
            spec.fill = Text.of("0");
        }
        return spec.format(spec.type == 'd' && value instanceof Real real ? real.toInt(RoundingMode.DOWN) : value);
    }

    private Object named() {
        String name = in.takeWhile(c -> c != ')');
        Object value = in.take(")") && values instanceof Dict dict ? dict.get(Text.of(name)) : null;
        if (value == null) {
            throw TemplateException.failure("a format string got no value named " + TemplateException.quote(name));
        }
        return value;
    }

    private Object next() {
        if (!positional.hasNext()) {
            throw TemplateException.failure("a format string got fewer values than it has fields");
        }
        return positional.next();
    }
}
