package dev.lungo.tooling.stream;

import java.util.List;

/** Follows one reply on the engine's thread, so it must never wait. The last call is to one of the last two methods. */
public interface ReplyListener {
    /** The scores of the prompt's tokens but the first, if they were asked for. Comes before all else. */
    default void scoredPrompt(List<TokenScore> scores) {}

    void wrote(Delta delta);

    void ended(Ending ending);

    void failed(Throwable failure);
}
