package dev.lungo.app.server;

import dev.lungo.tooling.Served;

/** A model under the name that requests know it by. */
record Hosted(String name, Served model, ModelMetrics metrics) {}
