import org.jspecify.annotations.NullMarked;

/** Runs open-weight language models in this JVM. Start at {@link dev.lungo.Lungo}. */
@NullMarked
module dev.lungo {
    requires static transitive org.jspecify;
    requires static jdk.jfr;
    requires dev.lungo.runtime;
    requires dev.lungo.graph;
    requires dev.lungo.models;
    requires dev.lungo.text;
    requires jdk.management;

    exports dev.lungo;
    exports dev.lungo.tooling to
            dev.lungo.app;
    exports dev.lungo.tooling.stream to
            dev.lungo.app;

    uses dev.lungo.graph.backend.Backend;
}
