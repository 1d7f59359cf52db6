import org.jspecify.annotations.NullMarked;

/** Tokenizers, chat templates, constraints, and the parsing of replies. Knows nothing of tensors. */
@NullMarked
module dev.lungo.text {
    requires static transitive org.jspecify;
    requires tools.jackson.core;

    exports dev.lungo.text to
            dev.lungo,
            dev.lungo.models;
    exports dev.lungo.text.chat to
            dev.lungo;
    exports dev.lungo.text.constraint to
            dev.lungo;
    exports dev.lungo.text.reply to
            dev.lungo;
    exports dev.lungo.text.stream to
            dev.lungo;
    exports dev.lungo.text.template to
            dev.lungo;
    exports dev.lungo.text.tokenizer to
            dev.lungo,
            dev.lungo.models;
}
