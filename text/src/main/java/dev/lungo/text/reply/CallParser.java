package dev.lungo.text.reply;

/** Picks names and arguments out of tool calls. The grammar has vouched for their syntax, so it checks nothing. */
final class CallParser {
    private enum Part {
        BEFORE_NAME,
        NAME,
        BEFORE_ARGUMENTS,
        ARGUMENTS
    }

    private final ToolSyntax syntax;
    private final ReplyParser.Sink sink;
    private final StringBuilder read = new StringBuilder();
    private Part part = Part.BEFORE_NAME;
    private int depth;
    private boolean inString;
    private boolean escaped;

    CallParser(ToolSyntax syntax, ReplyParser.Sink sink) {
        this.syntax = syntax;
        this.sink = sink;
    }

    boolean isBetweenCalls() {
        return part == Part.BEFORE_NAME && read.indexOf(syntax.opener) < 0 && read.indexOf("{") < 0;
    }

    boolean isWithinArguments() {
        return part == Part.BEFORE_ARGUMENTS || part == Part.ARGUMENTS;
    }

    void accept(char c) {
        switch (part) {
            case BEFORE_NAME -> {
                if (read.append(c).toString().endsWith(syntax.nameLead)) {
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
                    read.append(c);
                }
            }
            case BEFORE_ARGUMENTS, ARGUMENTS -> {
                if (part == Part.ARGUMENTS || c == '{') {
                    sink.arguments(String.valueOf(c));
                    follow(c);
                    part = depth > 0 ? Part.ARGUMENTS : Part.BEFORE_NAME;
                }
            }
        }
    }

    private void follow(char c) {
        if (inString) {
            inString = escaped || c != '"';
            escaped = !escaped && c == '\\';
        } else {
            inString = c == '"';
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
    }
}
