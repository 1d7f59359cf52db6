package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** How a family writes tool calls into its reply's text. */
sealed interface ToolSyntax permits JsonCalls, XmlCalls, GemmaCalls {
    /** @param term from the first opener to the end of the reply */
    record Compiled(Term term, Function<ReplyParser.Sink, CallParser> parser) {}

    /** The syntax in which a template wrote a call to this tool with the argument {@code probe}, if it is known. */
    static Optional<ToolSyntax> seenIn(String prompt, String name) {
        String dense = prompt.replaceAll("\\s", "");
        return Stream.<ToolSyntax>concat(Stream.of(JsonCalls.values()), Stream.of(new XmlCalls(), new GemmaCalls()))
                .filter(syntax -> syntax.isIn(dense, name))
                .findFirst();
    }

    /** @param dense a prompt without its white space */
    boolean isIn(String dense, String name);

    String opener();

    /** The texts that a vocabulary may hold as special tokens. */
    List<String> markers();

    /**
     * The beginnings that commit a reply to calls.
     *
     * @param besideJson whether other JSON is expected, so that a tool's name alone does not tell
     */
    default List<String> openers(Collection<String> names, boolean besideJson) {
        return List.of(opener());
    }

    /** @param schemas of the arguments, by each tool's name */
    Compiled compile(Grammar g, Map<String, Object> schemas, boolean several);
}
