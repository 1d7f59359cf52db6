/** What the engine and a device know of each other. Start at {@link Backend}. */
package dev.lungo.graph.backend;
