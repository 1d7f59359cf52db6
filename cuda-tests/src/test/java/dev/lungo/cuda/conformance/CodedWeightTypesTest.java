package dev.lungo.cuda.conformance;

import dev.lungo.graph.weights.ElementType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** All the types that {@link PlainWeightTypesTest} leaves. */
class CodedWeightTypesTest {
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "B?F\\d+|Q.*")
    void lookupsAndProductsReadEveryCodeAndScale(ElementType type) {
        ProductPlans.checkType(type);
    }
}
