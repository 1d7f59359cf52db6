package dev.lungo.langchain4j;

import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import dev.lungo.LungoException;
import dev.lungo.PieceListener;
import dev.lungo.ReplyStream;
import dev.lungo.ToolCall;
import org.jspecify.annotations.Nullable;

/** Hands one reply to a handler, piece by piece. Any thread may cancel; the rest belongs to the one that delivers. */
final class StreamedReply implements PieceListener, StreamingHandle {
    private final ReplyStream stream;
    private final StreamingChatResponseHandler handler;
    private volatile boolean cancelled;

    // The call that is being written.
    private int callIndex;
    private @Nullable ToolCall lastPiece;
    private final StringBuilder arguments = new StringBuilder();

    private StreamedReply(ReplyStream stream, StreamingChatResponseHandler handler) {
        this.stream = stream;
        this.handler = handler;
    }

    /** Returns when the reply has ended. Whatever fails goes to the handler, since nobody else would hear of it. */
    static void deliver(ChatRequests requests, ChatRequest request, StreamingChatResponseHandler handler) {
        StreamedReply reply = null;
        try {
            reply = new StreamedReply(requests.start(request), handler);
            reply.read(request.modelName());
        } catch (RuntimeException | Error e) {
            if (reply == null || !reply.cancelled) {
                handler.onError(e instanceof LungoException failure ? Failures.translated(failure) : e);
            }
        }
    }

    private void read(@Nullable String modelName) {
        ChatResponse response = ChatResponses.of(stream.read(this), modelName);
        // A call that was cut off is not in the response, and is never complete.
        if (callIndex < response.aiMessage().toolExecutionRequests().size()) {
            completeCall();
        }
        if (!cancelled) {
            handler.onCompleteResponse(response);
        }
    }

    @Override
    public void reasoning(String piece) {
        if (!cancelled) {
            handler.onPartialThinking(new PartialThinking(piece), new PartialThinkingContext(this));
        }
    }

    @Override
    public void text(String piece) {
        if (!cancelled) {
            handler.onPartialResponse(new PartialResponse(piece), new PartialResponseContext(this));
        }
    }

    @Override
    public void toolCall(int index, ToolCall piece) {
        if (index != callIndex) {
            completeCall();
            callIndex = index;
            arguments.setLength(0);
        }
        lastPiece = piece;
        arguments.append(piece.arguments());
        // LangChain4j has no partial call without arguments.
        if (!cancelled && !piece.arguments().isEmpty()) {
            PartialToolCall partial = PartialToolCall.builder()
                    .index(index)
                    .id(piece.id())
                    .name(piece.name())
                    .partialArguments(piece.arguments())
                    .build();
            handler.onPartialToolCall(partial, new PartialToolCallContext(this));
        }
    }

    private void completeCall() {
        if (!cancelled && lastPiece != null) {
            ToolCall whole = ToolCall.of(lastPiece.id(), lastPiece.name(), arguments.toString());
            handler.onCompleteToolCall(new CompleteToolCall(callIndex, ChatResponses.request(whole)));
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
        stream.cancel();
    }

    @Override
    public boolean isCancelled() {
        return cancelled;
    }
}
