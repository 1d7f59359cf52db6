/** A forward pass as data: nodes, their ops and tensors, and each layer's state. Start at {@link Network}. */
package dev.lungo.graph.ir;
