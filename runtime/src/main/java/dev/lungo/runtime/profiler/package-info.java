/** Records a program's operations and its devices' work on one timeline. Start at {@link dev.lungo.runtime.profiler.Profiler}. */
package dev.lungo.runtime.profiler;
