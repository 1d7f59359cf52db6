package dev.lungo.text.reply;

/** Reads {@link JsonCalls}. */
final class JsonCallParser implements CallParser {
    private enum Part {
        BEFORE_NAME,
        NAME,
        BEFORE_ARGUMENTS,
        ARGUMENTS
    }

    private final JsonCalls syntax;
    private final ReplyParser.Sink sink;
    private final StringBuilder read = new StringBuilder();
    private Part part = Part.BEFORE_NAME;
    private final JsonNesting nesting = new JsonNesting();

    JsonCallParser(JsonCalls syntax, ReplyParser.Sink sink) {
        this.syntax = syntax;
        this.sink = sink;
    }

    @Override
    public boolean isBetweenCalls() {
        return part == Part.BEFORE_NAME && read.indexOf(syntax.opener()) < 0 && read.indexOf("{") < 0;
    }

    @Override
    public boolean isWithinArguments() {
        return part == Part.BEFORE_ARGUMENTS || part == Part.ARGUMENTS;
    }

    @Override
    public void accept(int c) {
        switch (part) {
            case BEFORE_NAME -> {
                if (read.appendCodePoint(c).toString().endsWith(syntax.nameLead)) {
                    read.setLength(0);
                    part = Part.NAME;
                }
            }
            case NAME -> {
                if (c == '"' || c == '[') {
                    sink.call(read.toString());
                    read.setLength(0);
                    part = Part.BEFORE_ARGUMENTS;
                } else {
                    read.appendCodePoint(c);
                }
            }
            case BEFORE_ARGUMENTS, ARGUMENTS -> {
                if (part == Part.ARGUMENTS || c == '{') {
                    sink.arguments(Character.toString(c));
                    part = nesting.staysOpenAfter(c) ? Part.ARGUMENTS : Part.BEFORE_NAME;
                }
            }
        }
    }
}
