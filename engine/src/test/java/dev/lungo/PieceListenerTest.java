package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.testing.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PieceListenerTest {
    private static final List<Message> HI = List.of(Message.user("Hi"));

    @TempDir
    Path folder;

    @Test
    void reasoningTextAndCallsArriveInTheirOrder() throws IOException {
        Path script = ScriptedModel.write(
                folder,
                "{# <think> #}" + ScriptedModel.CHAT_ML,
                "<think>",
                "Hm.",
                "</think>",
                "Let me see.\n<tool_call>\n{\"name\": \"add\", \"arguments\": {\"n\"",
                ": 3}}\n</tool_call>",
                "\n<tool_call>\n{\"name\": \"now\", \"arguments\": {}}\n</tool_call>");
        GenerationOptions tools = GenerationOptions.builder()
                .tool(Tool.of("add", "", "{\"type\": \"object\", \"properties\": {\"n\": {\"type\": \"integer\"}}}"))
                .tool(Tool.of("now", ""))
                .build();
        List<String> heard = new ArrayList<>();
        Set<String> ids = new LinkedHashSet<>();
        try (Model model = Lungo.load(script)) {
            Reply reply = model.streamChat(HI, tools).read(new PieceListener() {
                @Override
                public void reasoning(String piece) {
                    heard.add("thinks " + piece);
                }

                @Override
                public void text(String piece) {
                    heard.add("says " + piece);
                }

                @Override
                public void toolCall(int index, ToolCall piece) {
                    heard.add(index + " " + piece);
                    ids.add(piece.id());
                }
            });
            assertThat(heard).containsExactly("thinks Hm.", "says Let me see.", "0 add{\"n\"", "0 add: 3}", "1 now{}");
            assertThat(reply.toolCalls()).map(ToolCall::id).containsExactlyElementsOf(ids);
        }
    }

    @Test
    void aListenerThatThrowsCancelsTheReply() throws IOException {
        try (Model model = Lungo.load(ScriptedModel.write(folder, ScriptedModel.CHAT_ML, "on", " and", "on"))) {
            ReplyStream endless = model.streamChat(HI, GenerationOptions.defaults());
            assertThatThrownBy(() -> endless.read(new PieceListener() {
                        @Override
                        public void text(String piece) {
                            throw new IllegalStateException("enough");
                        }
                    }))
                    .hasMessage("enough");
            assertThat(endless.reply().finishReason()).isEqualTo(FinishReason.CANCELLED);
        }
    }
}
