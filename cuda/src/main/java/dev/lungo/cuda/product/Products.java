package dev.lungo.cuda.product;

import dev.lungo.cuda.cublas.CublasLt;
import dev.lungo.cuda.link.OptionalLibrary;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Work;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.cuda.work.Workspace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A program's products. Layers of one shape share their plans. */
public final class Products implements AutoCloseable {
    private final Workshop workshop;
    private final Planner planner;
    private final OptionalLibrary<CublasLt> cublas;
    private final Map<List<?>, ProductOperation> operations = new HashMap<>();

    public Products(Workshop workshop, Planner planner) {
        this.workshop = workshop;
        this.planner = planner;
        cublas = new OptionalLibrary<>(
                () -> new CublasLt(workshop.libraries()), "Prompts are read more slowly without cuBLASLt.");
    }

    /** The most that any plan for this matrix needs. */
    public long workspaceBytes(Matrix matrix) {
        boolean used = CublasPlans.suits(
                matrix.packing().type(), StepShape.bucket(workshop.limits().tokens()), workshop.sameBits());
        return Workspace.BASE_BYTES + (used ? CublasPlans.expandedBytes(matrix) : 0);
    }

    public Work work(Product product, Workspace workspace) {
        Matrix matrix = product.matrix();
        ProductOperation operation = operations.computeIfAbsent(
                List.of(matrix.packing(), matrix.rows(), matrix.columns(), product.addedKind(), product.rows()),
                _ -> new ProductOperation(
                        workshop,
                        () -> cublas.get().map(library -> new CublasPlans(workshop, library, workspace)),
                        product));
        operation.add(matrix);
        return planner.work(operation, product);
    }

    @Override
    public void close() {
        cublas.ifOpen(CublasLt::close);
    }
}
