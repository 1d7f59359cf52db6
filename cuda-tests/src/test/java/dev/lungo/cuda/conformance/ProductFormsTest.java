package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.ProductPlans.weight;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cpu.conformance.TestWeight.Fill;
import dev.lungo.cuda.conformance.ProductCase.Added;
import dev.lungo.graph.weights.ElementType;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ProductFormsTest {
    @ParameterizedTest
    @CsvSource({"F16, 1", "F16, 17", "F16, 130", "F32, 1", "F32, 7", "F32, 65", "Q4_K, 7", "Q4_K, 33", "Q4_K, 130"})
    void everyPlanMultiplies(ElementType type, int tokens) {
        ProductPlans.checkEveryPlan(type, tokens);
    }

    @ParameterizedTest
    @CsvSource({"Q4_K, Q4_K, Q4_K", "F16, F16, F16", "Q4_K, F16, Q4_K", "F32, Q4_K, F32"})
    void eachSiblingGetsItsOwnOutputsAndBias(ElementType first, ElementType second, ElementType third) {
        List<TestWeight> siblings = List.of(
                weight(first, 75, 256, Fill.RANDOM),
                weight(second, 64, 256, Fill.RANDOM),
                weight(third, 9, 256, Fill.RANDOM));
        for (int given = 0; given < siblings.size(); given++) {
            ProductCase product = ProductCase.among(siblings, List.of(Added.BIAS, Added.NOTHING, Added.BIAS), given);
            boolean isSingle = siblings.get(given).type() == ElementType.F32;
            product.checkFirstPlans(3, isSingle ? "plain" : "stream");
            product.checkFirstPlans(70, isSingle ? "plain" : "tiles", "cublaslt");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F16", "Q4_K"})
    void oneTableServesTheLookupAndTheHead(ElementType type) {
        ProductCase product = ProductCase.tied(weight(type, 75, 200, Fill.RANDOM));
        product.checkEveryPlan(1);
        product.checkEveryPlan(70);
    }
}
