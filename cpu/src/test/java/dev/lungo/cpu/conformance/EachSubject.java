package dev.lungo.cpu.conformance;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for every {@link Subject} but the reference itself. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = Subject.class, mode = EnumSource.Mode.EXCLUDE, names = "SCALAR")
@interface EachSubject {}
