package dev.lungo.runtime.plans;

record Counts(int size, long hits, long misses, long searches, long evictions) implements PlanStatistics {}
