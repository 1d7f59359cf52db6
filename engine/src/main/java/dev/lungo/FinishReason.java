package dev.lungo;

/** Why a reply ended. Later versions may add reasons. */
public enum FinishReason {
    /** The model ended its turn, or wrote a stop string. */
    STOP,
    /** The reply reached its most tokens, or filled the context. */
    LENGTH,
    CANCELLED,
    /** The model ended its turn with calls to tools. */
    TOOL_CALLS,
    /** The call's time ran out. */
    TIMEOUT
}
