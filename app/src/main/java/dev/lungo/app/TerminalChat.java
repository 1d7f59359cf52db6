package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** Reads a chat's lines with editing and history. Only this class loads JLine's reader. */
final class TerminalChat {
    private TerminalChat() {}

    static void open(Conversation conversation, Console console) {
        // Probing for grapheme clusters waits for an answer that many terminals never give.
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .providers("ffm,exec")
                .jni(false)
                .dumb(true)
                .graphemeCluster(false)
                .encoding(UTF_8)
                .build()) {
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    // Otherwise "!" recalls history, backslashes vanish and tabs complete.
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .variable(LineReader.DISABLE_COMPLETION, true)
                    .build();
            // The reader puts its own handler in place of this one while it waits for a line.
            terminal.handle(Terminal.Signal.INT, _ -> conversation.cancelReply());
            console.note("Ctrl-C cancels a reply, /clear forgets the chat, Ctrl-D or /exit leaves.");
            String line;
            do {
                line = readLine(reader);
            } while (line != null && conversation.take(line, console));
        } catch (IOException e) {
            throw Errors.cannot("open the terminal", e);
        }
    }

    /** Null at the end of the input. */
    private static @Nullable String readLine(LineReader reader) {
        try {
            return reader.readLine("> ");
        } catch (UserInterruptException abandonedLine) {
            return "";
        } catch (EndOfFileException end) {
            return null;
        }
    }
}
