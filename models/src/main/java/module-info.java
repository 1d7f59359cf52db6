import org.jspecify.annotations.NullMarked;

/** Model files, the hub client and model families. Knows nothing of devices, pages or ranks. */
@NullMarked
module dev.lungo.models {
    requires static transitive org.jspecify;
    requires dev.lungo.graph;
    requires dev.lungo.text;
    requires java.net.http;

    exports dev.lungo.models to
            dev.lungo;
    exports dev.lungo.models.family to
            dev.lungo;
    exports dev.lungo.models.hub to
            dev.lungo;
}
