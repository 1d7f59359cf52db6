/** A model's matrices, and what the bytes of each type mean. Start at {@link Weight} and {@link BlockDecoder}. */
package dev.lungo.graph.weights;
