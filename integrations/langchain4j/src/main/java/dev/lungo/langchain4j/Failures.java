package dev.lungo.langchain4j;

import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.LangChain4jException;
import dev.langchain4j.exception.RateLimitException;
import dev.lungo.ContextLengthException;
import dev.lungo.LungoException;
import dev.lungo.QueueFullException;
import java.util.function.Supplier;

/** Lungo's exceptions as LangChain4j's, whose kinds tell a caller whether to try again. The words stay the same. */
final class Failures {
    private Failures() {}

    static <T> T translate(Supplier<T> call) {
        try {
            return call.get();
        } catch (IllegalArgumentException e) {
            throw new InvalidRequestException(e.getMessage(), e);
        } catch (LungoException e) {
            throw translated(e);
        }
    }

    static LangChain4jException translated(LungoException failure) {
        if (failure instanceof QueueFullException) {
            return new RateLimitException(failure.getMessage(), failure);
        } else if (failure instanceof ContextLengthException
                || failure.getCause() instanceof IllegalArgumentException) {
            return new InvalidRequestException(failure.getMessage(), failure);
        }
        return new LangChain4jException(failure.getMessage(), failure);
    }
}
