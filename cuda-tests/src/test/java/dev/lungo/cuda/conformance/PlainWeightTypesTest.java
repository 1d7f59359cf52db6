package dev.lungo.cuda.conformance;

import dev.lungo.graph.weights.ElementType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Floats, and the types whose levels are evenly spaced. */
class PlainWeightTypesTest {
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "B?F\\d+|Q.*")
    void lookupsAndProductsReadEveryCodeAndScale(ElementType type) {
        ProductPlans.checkType(type);
    }
}
