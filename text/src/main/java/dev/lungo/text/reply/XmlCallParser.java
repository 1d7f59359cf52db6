package dev.lungo.text.reply;

import static java.util.Objects.requireNonNull;

import dev.lungo.text.Json;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Members;
import dev.lungo.text.constraint.Spelling;
import dev.lungo.text.constraint.Term;
import java.util.Map;

/** Turns {@link XmlCalls} into JSON. A value is held back only while its schema leaves its type open. */
final class XmlCallParser implements CallParser {
    private enum Part {
        BEFORE_NAME,
        NAME,
        BEFORE_KEY,
        KEY,
        VALUE
    }

    private enum Kind {
        UNDECIDED,
        STRING,
        CONTAINER
    }

    private final Grammar grammar;
    private final Map<String, Members> tools;
    private final ReplyParser.Sink sink;
    private final StringBuilder read = new StringBuilder();
    private Part part = Part.BEFORE_NAME;
    private String tool = "";
    private String separator = "";

    // Of the value that is being read.
    private Spelling text = RawText.verbatim(XmlCalls.VALUE_ENDS);
    private Kind kind = Kind.UNDECIDED;
    private Term asOther = Term.NOTHING;
    private boolean mayBeString;
    private boolean atStart;

    XmlCallParser(Grammar grammar, Map<String, Members> tools, ReplyParser.Sink sink) {
        this.grammar = grammar;
        this.tools = tools;
        this.sink = sink;
    }

    @Override
    public boolean isBetweenCalls() {
        return part == Part.BEFORE_NAME && read.indexOf(XmlCalls.OPENER) < 0;
    }

    @Override
    public boolean isWithinArguments() {
        return part != Part.BEFORE_NAME && part != Part.NAME;
    }

    @Override
    public void accept(int c) {
        switch (part) {
            case BEFORE_NAME -> {
                if (read.appendCodePoint(c).toString().endsWith(XmlCalls.FUNCTION)) {
                    enter(Part.NAME);
                }
            }
            case NAME, KEY -> {
                if (c != '>') {
                    read.appendCodePoint(c);
                } else if (part == Part.NAME) {
                    beginCall(read.toString());
                } else {
                    beginValue(read.toString());
                }
            }
            case BEFORE_KEY -> {
                String tag = read.appendCodePoint(c).toString();
                if (tag.endsWith(XmlCalls.PARAMETER)) {
                    enter(Part.KEY);
                } else if (tag.endsWith(XmlCalls.FUNCTION_END)) {
                    sink.arguments("}");
                    enter(Part.BEFORE_NAME);
                }
            }
            case VALUE -> {
                if (!atStart || c != '\n') {
                    readValue(c);
                }
                atStart = false;
            }
        }
    }

    private void beginCall(String name) {
        tool = name;
        separator = "";
        sink.call(name);
        sink.arguments("{");
        enter(Part.BEFORE_KEY);
    }

    private void beginValue(String key) {
        Members members = requireNonNull(tools.get(tool));
        XmlCalls.Readings readings =
                XmlCalls.readings(grammar, members.declared().getOrDefault(key, members.otherValue()));
        sink.arguments(separator + Json.write(key) + ": ");
        separator = ", ";
        text = RawText.verbatim(XmlCalls.VALUE_ENDS);
        kind = Kind.UNDECIDED;
        asOther = readings.other();
        mayBeString = !readings.string().isNothing();
        atStart = true;
        enter(Part.VALUE);
    }

    private void readValue(int c) {
        Spelling.Step step = requireNonNull(text.step(c));
        if (step.next() == null) {
            endValue();
            return;
        }
        text = step.next();
        read.append(step.json());
        if (kind == Kind.UNDECIDED && !step.json().isEmpty()) {
            decide(step.json());
        }
        if (kind != Kind.UNDECIDED) {
            sink.arguments(kind == Kind.STRING ? RawText.escaped(read.toString()) : read.toString());
            read.setLength(0);
        }
    }

    private void decide(String more) {
        asOther = grammar.after(asOther, more);
        if (asOther.isNothing()) {
            kind = Kind.STRING;
            sink.arguments("\"");
        } else if (!mayBeString && (read.charAt(0) == '{' || read.charAt(0) == '[')) {
            kind = Kind.CONTAINER;
        }
    }

    private void endValue() {
        String rest = read.toString();
        sink.arguments(
                switch (kind) {
                    case STRING -> "\"";
                    case CONTAINER -> "";
                    case UNDECIDED ->
                        asOther.mayEnd() ? XmlCalls.PYTHON_WORDS.getOrDefault(rest, rest) : Json.write(rest);
                });
        enter(Part.BEFORE_KEY);
    }

    private void enter(Part next) {
        part = next;
        read.setLength(0);
    }
}
