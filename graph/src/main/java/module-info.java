import org.jspecify.annotations.NullMarked;

/** What a model computes, and how that becomes a plan for some device. Knows nothing of any device. */
@NullMarked
module dev.lungo.graph {
    requires static transitive org.jspecify;
    requires transitive dev.lungo.runtime;

    exports dev.lungo.graph.plugin;
    exports dev.lungo.graph.parallel to
            dev.lungo,
            dev.lungo.cpu,
            dev.lungo.cuda;
    exports dev.lungo.graph to
            dev.lungo,
            dev.lungo.cpu,
            dev.lungo.cuda,
            dev.lungo.models;
    exports dev.lungo.graph.backend to
            dev.lungo,
            dev.lungo.cpu,
            dev.lungo.cuda;
    exports dev.lungo.graph.compile to
            dev.lungo.cpu,
            dev.lungo.cuda;
    exports dev.lungo.graph.ir to
            dev.lungo,
            dev.lungo.cpu,
            dev.lungo.cuda,
            dev.lungo.models;
    exports dev.lungo.graph.weights to
            dev.lungo,
            dev.lungo.cpu,
            dev.lungo.cuda,
            dev.lungo.models;

    uses dev.lungo.graph.plugin.PluginCreator;

    provides dev.lungo.graph.plugin.PluginCreator with
            dev.lungo.graph.parallel.CpSplitCreator;
}
