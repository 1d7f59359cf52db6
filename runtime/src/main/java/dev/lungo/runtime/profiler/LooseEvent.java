package dev.lungo.runtime.profiler;

import java.util.Map;

/** An event that may overlap others of its track, which then gets as many lanes as it needs. */
record LooseEvent(
        Category category, String track, String name, long startNanos, long endNanos, Map<String, ?> arguments) {}
