package dev.lungo.cuda.product;

import dev.lungo.cuda.cublas.Matmul;
import dev.lungo.cuda.tuning.GpuTrial;
import dev.lungo.cuda.tuning.Operation;
import dev.lungo.cuda.tuning.Plan;
import dev.lungo.cuda.tuning.Problems;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The products with any matrix of one type and size. A key is: outputs, inputs, what is added, and tokens. */
final class ProductOperation implements Operation<Product> {
    /** Rows are rarely sampled in larger numbers, and the head is the slowest matrix to time. */
    private static final int USUAL_SAMPLED_ROWS = 64;

    private static final int MOST_TIMED_MATRICES = 32;

    private final Workshop workshop;
    private final Supplier<Optional<CublasPlans>> library;
    private final Product example;
    private final Packing packing;
    private final List<Matrix> matrices = new ArrayList<>();

    ProductOperation(Workshop workshop, Supplier<Optional<CublasPlans>> library, Product example) {
        this.workshop = workshop;
        this.library = library;
        this.example = example;
        packing = example.matrix().packing();
    }

    /** A search takes turns over the model's own matrices. */
    void add(Matrix matrix) {
        if (matrices.size() < MOST_TIMED_MATRICES && matrices.size() * matrix.bytes() < GpuTrial.BEYOND_CACHE_BYTES) {
            matrices.add(matrix);
        }
    }

    @Override
    public String family() {
        return "product.cuda." + packing.type();
    }

    @Override
    public Problem<Plan<Product>> problem(StepShape shape) {
        int tokens = StepShape.bucket(shape.count(example.rows()));
        PlanKey key = PlanKey.of(
                family(),
                example.matrix().rows(),
                example.matrix().columns(),
                example.addedKind().ordinal(),
                tokens);
        return Problems.of(key, () -> candidates(tokens), () -> trial(tokens));
    }

    @Override
    public Stream<StepShape> possibleSteps() {
        return Operation.buckets(1, workshop.limits().tokens()).mapToObj(ProductOperation::stepOf);
    }

    @Override
    public boolean isUsual(StepShape shape) {
        return example.rows() != Rows.SAMPLED || shape.sampled() <= USUAL_SAMPLED_ROWS;
    }

    private List<Candidate<Plan<Product>>> candidates(int tokens) {
        ElementType type = packing.type();
        List<Candidate<Plan<Product>>> candidates = new ArrayList<>();
        for (ProductKernel kernel : ownKernels(tokens)) {
            candidates.add(new Candidate<>(
                    kernel.tag(), 0, kernel.deterministic(type), () -> kernel.plan(workshop.kernels(), packing)));
        }
        if (CublasPlans.suits(type, tokens, workshop.sameBits())) {
            // With same bits, only a search may let the library in.
            boolean first = !workshop.sameBits() && tokens >= (CublasPlans.readsDirectly(type) ? 4 : 256);
            library.get()
                    .ifPresent(plans ->
                            candidates.addAll(first ? 0 : candidates.size(), plans.candidates(example, tokens)));
        }
        return candidates;
    }

    private List<ProductKernel> ownKernels(int tokens) {
        return ProductKernels.of(
                packing.type(), example.matrix().rows(), tokens, workshop.gpu().processors());
    }

    private Trial<Plan<Product>> trial(int tokens) {
        ProductKernel reference = ownKernels(tokens).stream()
                .filter(kernel -> kernel.deterministic(packing.type()))
                .findFirst()
                .orElseThrow();
        int outputs = example.matrix().rows();
        return new GpuTrial<>(workshop, reference.plan(workshop.kernels(), packing), scratch -> {
            long input = scratch.noise(tokens, example.matrix().columns(), Packing.inputFormat(packing.type()))
                    .address();
            Region added = example.addedKind() == Matmul.Added.RESIDUAL
                    ? scratch.noise(tokens, outputs, RowFormat.F32)
                    : example.added();
            int stride = Region.strideOf(outputs);
            Region output = new Region(scratch.blank(4L * tokens * stride), stride);
            // With many tokens the cache hardly matters, and a search should stay short.
            List<Product> operands = matrices.stream()
                    .limit(Math.max(1, 1024 / tokens))
                    .map(matrix -> new Product(matrix, input, added, output, example.rows()))
                    .toList();
            // A plan serves every count in its bucket.
            List<StepShape> shapes = List.of(stepOf(tokens), stepOf(tokens / 2 + 1));
            return new GpuTrial.Setup<>(operands, shapes, output, RowFormat.F32, outputs);
        });
    }

    private static StepShape stepOf(int tokens) {
        return new StepShape(tokens, tokens, 1, StepShape.SHALLOWEST);
    }
}
