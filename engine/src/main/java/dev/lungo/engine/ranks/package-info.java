/** A model on several ranks. Rank 0 schedules and broadcasts each step, and all run the same program. */
package dev.lungo.engine.ranks;
