/** The builder against which a family writes its forward pass. Start at {@link Graph}. */
package dev.lungo.graph;
