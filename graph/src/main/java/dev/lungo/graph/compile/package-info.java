/** What every back end does to a network before it lowers it. Start at {@link Passes} and {@link MemoryPlan}. */
package dev.lungo.graph.compile;
