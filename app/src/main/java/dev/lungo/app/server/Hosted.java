package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.tooling.Served;

/** A model under the name that requests know it by. */
record Hosted(String name, Served model, ModelMetrics metrics) {
    /** The error for work that the model had begun. */
    ApiException failed(Throwable failure) {
        return model.isRunning() ? ApiException.failing(failure) : ApiException.stopped(failure);
    }
}
