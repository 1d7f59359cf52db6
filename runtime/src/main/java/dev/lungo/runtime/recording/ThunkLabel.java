package dev.lungo.runtime.recording;

/** What is known of a thunk that gives no {@link Workload}. */
public record ThunkLabel(String name, String kind) {}
