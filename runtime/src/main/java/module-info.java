import org.jspecify.annotations.NullMarked;

/** The machinery that Lungo runs on. It knows nothing of models, and each package is usable alone. */
@NullMarked
module dev.lungo.runtime {
    requires static transitive org.jspecify;
    requires static jdk.jfr;
    requires java.management;
    requires tools.jackson.core;

    exports dev.lungo.runtime.collectives;
    exports dev.lungo.runtime.collectives.wire to
            dev.lungo.cuda;
    exports dev.lungo.runtime.executor;
    exports dev.lungo.runtime.files to
            dev.lungo.app,
            dev.lungo.cuda,
            dev.lungo.models;
    exports dev.lungo.runtime.plans;
    exports dev.lungo.runtime.profiler;
    exports dev.lungo.runtime.recording to
            dev.lungo.cpu,
            dev.lungo.cuda,
            dev.lungo.graph;
}
