import org.jspecify.annotations.NullMarked;

/** The machinery that Lungo runs on. It knows nothing of models, and each package is usable alone. */
@NullMarked
module dev.lungo.runtime {
    requires static transitive org.jspecify;
    requires java.management;

    exports dev.lungo.runtime.executor;
    exports dev.lungo.runtime.plans;
}
