/** Passes that divide a network among ranks, and what a rank needs to run its part. */
package dev.lungo.graph.parallel;
