/**
 * Runs a list of {@link dev.lungo.runtime.executor.Thunk thunks} as a dataflow graph: whatever may overlap does, and
 * the result equals running the list in order. Start at {@link dev.lungo.runtime.executor.ThunkExecutor}.
 */
package dev.lungo.runtime.executor;
