package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Writes down what a streaming handler hears. */
class Transcript implements StreamingChatResponseHandler {
    final List<String> events = new ArrayList<>();
    final Set<String> partialCallIds = new LinkedHashSet<>();
    final List<ToolExecutionRequest> completeCalls = new ArrayList<>();
    final CompletableFuture<ChatResponse> outcome = new CompletableFuture<>();
    final CompletableFuture<Thread> thread = new CompletableFuture<>();

    /** Returns once the handler's thread has ended, so no event can be still to come. */
    Transcript follow(StreamingChatModel model, ChatRequest request) throws InterruptedException {
        model.chat(request, this);
        assertThat(thread.join().isVirtual()).isTrue();
        assertThat(thread.join().join(Duration.ofMinutes(1)))
                .as("The handler's thread ended")
                .isTrue();
        return this;
    }

    @Override
    public void onPartialThinking(PartialThinking thinking) {
        heard("thinks " + thinking.text());
    }

    @Override
    public void onPartialResponse(String text) {
        heard("says " + text);
    }

    @Override
    public void onPartialToolCall(PartialToolCall call) {
        partialCallIds.add(call.id());
        heard("writes %d %s %s".formatted(call.index(), call.name(), call.partialArguments()));
    }

    @Override
    public void onCompleteToolCall(CompleteToolCall call) {
        ToolExecutionRequest request = call.toolExecutionRequest();
        completeCalls.add(request);
        heard("calls %d %s %s".formatted(call.index(), request.name(), request.arguments()));
    }

    @Override
    public void onCompleteResponse(ChatResponse response) {
        heard("ends " + response.finishReason());
        outcome.complete(response);
    }

    @Override
    public void onError(Throwable error) {
        heard("fails " + error.getClass().getSimpleName());
        outcome.completeExceptionally(error);
    }

    private void heard(String event) {
        events.add(event.replace('"', '\''));
        thread.complete(Thread.currentThread());
    }
}
