/** Process groups over threads or MPI, whose faults name the ranks that caused them. Start at {@link Ranks}. */
package dev.lungo.runtime.collectives;
