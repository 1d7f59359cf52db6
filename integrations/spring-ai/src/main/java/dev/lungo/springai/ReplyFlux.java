package dev.lungo.springai;

import dev.lungo.PieceListener;
import dev.lungo.Reply;
import dev.lungo.ReplyStream;
import java.util.function.Supplier;
import org.springframework.ai.chat.model.ChatResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/** Turns Lungo's blocking stream into a cold Flux. Pieces wait for a slow subscriber; the model does not. */
final class ReplyFlux {
    private ReplyFlux() {}

    /** @param start runs for each subscription, off the subscriber's thread: it renders, tokenises and compiles */
    static Flux<ChatResponse> of(Supplier<ReplyStream> start, String modelName) {
        // Reactor's bounded pool has ten threads for each core, which would limit how many replies share a step.
        return Flux.create(sink ->
                Thread.ofVirtual().name("lungo-reply").start(() -> pump(start, new Responses(modelName), sink)));
    }

    private static void pump(Supplier<ReplyStream> start, Responses responses, FluxSink<ChatResponse> sink) {
        try (ReplyStream stream = start.get()) {
            sink.onDispose(stream::cancel); // At once, if the subscriber has already left.
            Reply reply = stream.read(new PieceListener() {
                @Override
                public void reasoning(String piece) {
                    sink.next(responses.reasoningPiece(piece));
                }

                @Override
                public void text(String piece) {
                    sink.next(responses.textPiece(piece));
                }
            });
            sink.next(responses.lastPiece(reply));
            sink.complete();
        } catch (RuntimeException | Error e) {
            if (!sink.isCancelled()) {
                sink.error(e);
            }
        }
    }
}
