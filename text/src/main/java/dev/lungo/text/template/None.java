package dev.lungo.text.template;

/** Python's {@code None}. No template value is ever Java's null. */
enum None {
    NONE
}
