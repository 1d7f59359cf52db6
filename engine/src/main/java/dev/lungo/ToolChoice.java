package dev.lungo;

/** Whether a reply calls tools. Later versions may add choices. */
public enum ToolChoice {
    /** The model decides. */
    AUTO,
    NONE,
    /** At least one call, and no text. */
    REQUIRED
}
