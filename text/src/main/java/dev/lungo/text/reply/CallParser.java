package dev.lungo.text.reply;

/** Picks names and JSON arguments out of tool calls. The grammar has vouched for their syntax, so it checks nothing. */
interface CallParser {
    void accept(int c);

    boolean isBetweenCalls();

    boolean isWithinArguments();
}
