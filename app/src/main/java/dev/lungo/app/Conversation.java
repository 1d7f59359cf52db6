package dev.lungo.app;

import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.LungoException;
import dev.lungo.Message;
import dev.lungo.Model;
import dev.lungo.Reply;
import dev.lungo.ReplyStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The turns of a chat so far. */
final class Conversation {
    private final Model model;
    private final GenerationOptions options;
    private final List<Message> opening;
    private final List<Message> turns = new ArrayList<>();
    /** Also read by the thread that handles Ctrl-C. */
    private volatile @Nullable ReplyStream latest;

    Conversation(Model model, @Nullable String system, GenerationOptions options) {
        this.model = model;
        this.options = options;
        opening = system == null ? List.of() : List.of(Message.system(system));
    }

    /** Starts the reply to a message, and remembers neither. */
    ReplyStream ask(String message) {
        List<Message> messages = new ArrayList<>(opening);
        messages.addAll(turns);
        messages.add(Message.user(message));
        ReplyStream stream = model.streamChat(messages, options);
        latest = stream;
        return stream;
    }

    /** Acts on a line that the user typed, and says whether the chat goes on. */
    boolean take(String line, Console console) {
        switch (line.strip()) {
            case "/exit" -> {
                return false;
            }
            case "/clear" -> {
                turns.clear();
                console.note("The chat so far is forgotten.");
            }
            case "" -> {}
            default -> answer(line, console);
        }
        return true;
    }

    void cancelReply() {
        ReplyStream stream = latest;
        if (stream != null) {
            stream.cancel();
        }
    }

    private void answer(String message, Console console) {
        ReplyStream stream;
        try {
            stream = ask(message);
        } catch (LungoException refused) {
            console.error(Errors.describe(refused) + (turns.isEmpty() ? "" : " /clear forgets the earlier turns."));
            return;
        }
        Reply reply = Replies.stream(stream, console);
        if (reply.finishReason() != FinishReason.CANCELLED || !reply.text().isEmpty()) {
            turns.add(Message.user(message));
            turns.add(Message.assistant(reply.text()));
        }
    }
}
