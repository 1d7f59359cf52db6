package dev.lungo.springai.boot;

import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Owns the models that the starter loads. The context closes it after the beans that use them, even if it fails to start. */
final class LoadedModels implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.lungo.springai.boot");

    private final List<Model> models = new CopyOnWriteArrayList<>();

    Model load(String name, LoadOptions options) {
        LOG.log(Level.INFO, "Loading {0}", name); // A first download can hold the start up for minutes.
        Model model = Lungo.load(name, options);
        models.add(model);
        LOG.log(Level.INFO, "Loaded {0}", model);
        return model;
    }

    @Override
    public void close() {
        models.forEach(Model::close);
    }
}
