package dev.lungo.cuda.conformance;

import dev.lungo.graph.weights.ElementType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProductTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 8, 9, 17, 33, 65, 130, 260})
    void everyPlanMultipliesBfloats(int tokens) {
        ProductPlans.checkEveryPlan(ElementType.BF16, tokens);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 8, 9, 17, 33, 65, 130, 260})
    void everyPlanMultipliesNibbles(int tokens) {
        ProductPlans.checkEveryPlan(ElementType.Q4_0, tokens);
    }
}
