/** Ops that others add, with their whole life cycle. Start at {@link PluginCreator} and {@link PluginBuilder}. */
package dev.lungo.graph.plugin;
