package dev.lungo.text.template;

/** Python's {@code str.format}. Fields reach attributes only as the template itself could. */
final class BraceFormat {
    private final Arguments arguments;
    private int nextPosition;

    private BraceFormat(Arguments arguments) {
        this.arguments = arguments;
    }

    static Text format(Text format, Arguments arguments) {
        return new BraceFormat(arguments).expand(format);
    }

    private Text expand(Text format) {
        Sandbox.enter();
        Sandbox.spend(format.length());
        Cursor in = new Cursor(format.string());
        TextBuilder out = new TextBuilder();
        while (!in.atEnd()) {
            int start = in.at;
            in.takeWhile(c -> c != '{' && c != '}');
            out.append(format, start, in.at);
            if (in.take("{{") || in.take("}}")) {
                out.append(format, in.at - 1, in.at);
            } else if (!in.atEnd()) {
                int open = in.at;
                skipField(in);
                Text field = StringMethods.inserted(format, field(format.substring(open + 1, in.at - 1)));
                // A user who writes the field chooses what is picked and how it is cut.
                out.append(format.substring(open, in.at).hasLiteral() ? Text.made(field.string(), true) : field);
            }
        }
        Sandbox.leave();
        return out.build();
    }

    private static void skipField(Cursor in) {
        int depth = 0;
        do {
            depth += in.peek() == '{' ? 1 : in.peek() == '}' ? -1 : 0;
            if (depth < 0 || in.atEnd()) {
                throw TemplateException.failure("a format string has an unmatched brace");
            }
            in.at++;
        } while (depth > 0);
    }

    private Text field(Text field) {
        Cursor in = new Cursor(field.string());
        Object value = argument(in.takeWhile(c -> ".[!:".indexOf(c) < 0));
        for (char step = in.takeAny(".["); step != 0; step = in.takeAny(".[")) {
            if (step == '.') {
                value = Members.dot(value, in.takeWhile(c -> ".[!:".indexOf(c) < 0));
            } else {
                value = Members.subscript(value, SequenceFilters.pathStep(in.takeWhile(c -> c != ']')));
                in.take("]");
            }
        }
        value = in.take("!r") ? Printer.repr(value) : in.take("!s") ? Printer.str(value) : value;
        if (!in.take(":") && !in.atEnd()) {
            throw TemplateException.failure("the field " + TemplateException.quote(field.string()) + " is not valid");
        }
        Text spec = expand(field.substring(in.at, field.length()));
        return spec.isEmpty()
                ? Printer.str(value)
                : FormatSpec.parse(spec, value).format(value);
    }

    private Object argument(String name) {
        Object key = name.isEmpty() ? Int.of(nextPosition++) : SequenceFilters.pathStep(name);
        Object value =
                key instanceof Int && Int.index(key) < arguments.positional().size()
                        ? arguments.get(Int.index(key))
                        : arguments.named().get(key);
        if (value == null) {
            throw TemplateException.failure(
                    "a format string got no value for " + TemplateException.quote("{" + name + "}"));
        }
        return value;
    }
}
