package dev.lungo.runtime.plans;

record StepRates(long step, int size, double stepHitRate, double overallHitRate) implements WindowStep {}
