import org.jspecify.annotations.NullMarked;

/** Offers the op NonZero to whoever discovers plugins. */
@NullMarked
module dev.lungo.examples.plugin {
    requires dev.lungo.graph;

    provides dev.lungo.graph.plugin.PluginCreator with
            dev.lungo.examples.plugin.NonZeroCreator;
}
