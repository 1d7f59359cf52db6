/** The profiler's hot path, which the executor and the back ends write to directly. */
package dev.lungo.runtime.recording;
