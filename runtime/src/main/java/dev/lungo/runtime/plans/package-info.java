/**
 * Picks the fastest implementation of an operation for each problem, and remembers the choice in memory and in a text
 * file. Start at {@link dev.lungo.runtime.plans.Plans}.
 */
package dev.lungo.runtime.plans;
