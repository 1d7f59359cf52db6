import org.jspecify.annotations.NullMarked;

/** LangChain4j's chat, embedding and scoring models, on a {@link dev.lungo.Model} in this JVM. */
@NullMarked
@SuppressWarnings("requires-transitive-automatic") // LangChain4j has no module descriptors.
module dev.lungo.langchain4j {
    requires static transitive org.jspecify;
    requires transitive dev.lungo;
    requires transitive langchain4j.core;

    exports dev.lungo.langchain4j;
}
