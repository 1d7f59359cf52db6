package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_MATMUL_COMP_TYPE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_ADESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_BDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_CDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_CONTAINER_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_PAGE_TABLE_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_SEQUENCE_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_YDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_POINTWISE_BDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_POINTWISE_TDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_POINTWISE_XDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_POINTWISE_YDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_REDUCTION_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_REDUCTION_XDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_REDUCTION_YDESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_POINTWISE_AXIS;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_POINTWISE_MATH_PREC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_POINTWISE_MODE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_REDUCTION_COMP_TYPE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_REDUCTION_OPERATOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_DATA_TYPE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_DIMENSIONS;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_IS_BY_VALUE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_IS_VIRTUAL;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_STRIDES;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_TENSOR_UNIQUE_ID;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_MATMUL_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_OPERATION_PAGED_CACHE_LOAD_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_POINTWISE_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_REDUCTION_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_TENSOR_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_BOOLEAN;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_FLOAT;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_HALF;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_INT32;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_GEN_INDEX;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_BOOLEAN;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_DATA_TYPE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_INT64;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_POINTWISE_MODE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_REDUCTION_OPERATOR_TYPE;

import dev.lungo.cuda.cudnn.Descriptors.Descriptor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Turns a formula over tensors of four axes into the library's operations. Every result is virtual unless it is given. */
final class GraphBuilder {
    static final int ALIGNMENT = 16;

    /** A finished tensor. */
    record Tensor(Descriptor descriptor, Shape shape) {}

    /** Sizes, and strides in elements. */
    record Shape(long[] sizes, long[] strides) {
        static Shape dense(long batch, long heads, long rows, long columns) {
            return new Shape(
                    new long[] {batch, heads, rows, columns},
                    new long[] {heads * rows * columns, rows * columns, columns, 1});
        }

        /** The same memory, with two axes exchanged. */
        Shape swap(int first, int second) {
            return new Shape(swap(sizes, first, second), swap(strides, first, second));
        }

        private static long[] swap(long[] axes, int first, int second) {
            long[] swapped = axes.clone();
            swapped[first] = axes[second];
            swapped[second] = axes[first];
            return swapped;
        }
    }

    private final Descriptors descriptors;
    private final List<Descriptor> operations = new ArrayList<>();
    private long nextVirtualId = Operand.FIRST_VIRTUAL_ID;

    GraphBuilder(Descriptors descriptors) {
        this.descriptors = descriptors;
    }

    /** In the order in which they were written. */
    List<Descriptor> operations() {
        return List.copyOf(operations);
    }

    /** On the GPU. */
    Tensor operand(Operand operand, int type, Shape shape) {
        return new Tensor(tensor(operand.id(), operand::name, type, shape).finish(), shape);
    }

    /** An F32 on the host, which the library reads when it is called. */
    Tensor scalar(Operand operand) {
        Shape shape = Shape.dense(1, 1, 1, 1);
        Descriptor tensor = tensor(operand.id(), operand::name, CUDNN_DATA_FLOAT, shape);
        return new Tensor(
                tensor.set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, 1).finish(), shape);
    }

    Tensor virtual(int type, Shape shape) {
        Descriptor tensor = tensor(nextVirtualId++, role("result"), type, shape);
        return new Tensor(
                tensor.set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1).finish(), shape);
    }

    /** The first {@code length} positions of the pages in the table, as one F16 tensor. */
    Tensor gather(Tensor pages, Tensor table, Tensor length, Shape shape) {
        Tensor result = virtual(CUDNN_DATA_HALF, shape);
        add(descriptors
                .create(CUDNN_BACKEND_OPERATION_PAGED_CACHE_LOAD_DESCRIPTOR, role("load"))
                .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_CONTAINER_DESC, pages.descriptor)
                .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_PAGE_TABLE_DESC, table.descriptor)
                .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_SEQUENCE_DESC, length.descriptor)
                .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_YDESC, result.descriptor));
        return result;
    }

    /**
     * @param rows how many of the result's rows count
     * @param limited the attribute for the other extent that is shorter than its axis, by {@code length}
     */
    void multiply(Tensor a, Tensor b, Tensor result, Tensor rows, int limited, Tensor length) {
        Descriptor settings = descriptors
                .create(CUDNN_BACKEND_MATMUL_DESCRIPTOR, role("product"))
                .set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
                .finish();
        add(descriptors
                .create(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR, role("product"))
                .set(CUDNN_ATTR_OPERATION_MATMUL_ADESC, a.descriptor)
                .set(CUDNN_ATTR_OPERATION_MATMUL_BDESC, b.descriptor)
                .set(CUDNN_ATTR_OPERATION_MATMUL_CDESC, result.descriptor)
                .set(CUDNN_ATTR_OPERATION_MATMUL_DESC, settings)
                .set(CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC, rows.descriptor)
                .set(limited, length.descriptor));
    }

    /** Over each row. */
    Tensor reduce(int operator, Tensor x) {
        long[] sizes = x.shape.sizes;
        Tensor result = virtual(CUDNN_DATA_FLOAT, Shape.dense(sizes[0], sizes[1], sizes[2], 1));
        Supplier<String> role = role("CUDNN_REDUCE_TENSOR_", operator);
        Descriptor settings = descriptors
                .create(CUDNN_BACKEND_REDUCTION_DESCRIPTOR, role)
                .set(CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
                .set(CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, operator)
                .finish();
        add(descriptors
                .create(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR, role)
                .set(CUDNN_ATTR_OPERATION_REDUCTION_DESC, settings)
                .set(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, x.descriptor)
                .set(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result.descriptor));
        return result;
    }

    /** Each element's place along an axis, as INT32. */
    Tensor index(Tensor x, int axis, int precision) {
        Descriptor settings =
                pointwise(CUDNN_POINTWISE_GEN_INDEX, precision).set(CUDNN_ATTR_POINTWISE_AXIS, CUDNN_TYPE_INT64, axis);
        return apply(CUDNN_POINTWISE_GEN_INDEX, settings, CUDNN_DATA_INT32, x);
    }

    Tensor floats(int mode, Tensor... inputs) {
        return apply(mode, pointwise(mode, CUDNN_DATA_FLOAT), CUDNN_DATA_FLOAT, inputs);
    }

    /** Computed in F32, then rounded. */
    Tensor halves(int mode, Tensor... inputs) {
        return apply(mode, pointwise(mode, CUDNN_DATA_FLOAT), CUDNN_DATA_HALF, inputs);
    }

    Tensor integers(int mode, Tensor... inputs) {
        return apply(mode, pointwise(mode, CUDNN_DATA_INT32), CUDNN_DATA_INT32, inputs);
    }

    Tensor booleans(int mode, Tensor... inputs) {
        return apply(mode, pointwise(mode, CUDNN_DATA_BOOLEAN), CUDNN_DATA_BOOLEAN, inputs);
    }

    private Descriptor pointwise(int mode, int precision) {
        return descriptors
                .create(CUDNN_BACKEND_POINTWISE_DESCRIPTOR, role("CUDNN_POINTWISE_", mode))
                .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
                .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, precision);
    }

    /** The result has the shape of the first input. */
    private Tensor apply(int mode, Descriptor settings, int type, Tensor... inputs) {
        int[] ports = {
            CUDNN_ATTR_OPERATION_POINTWISE_XDESC,
            CUDNN_ATTR_OPERATION_POINTWISE_BDESC,
            CUDNN_ATTR_OPERATION_POINTWISE_TDESC
        };
        Tensor result = virtual(type, inputs[0].shape);
        Descriptor operation = descriptors
                .create(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, role("CUDNN_POINTWISE_", mode))
                .set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, settings.finish())
                .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result.descriptor);
        for (int i = 0; i < inputs.length; i++) {
            operation.set(ports[i], inputs[i].descriptor);
        }
        add(operation);
        return result;
    }

    private Descriptor tensor(long id, Supplier<String> role, int type, Shape shape) {
        return descriptors
                .create(CUDNN_BACKEND_TENSOR_DESCRIPTOR, role)
                .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
                .set(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, shape.sizes)
                .set(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, shape.strides)
                .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, id)
                .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, ALIGNMENT);
    }

    private void add(Descriptor operation) {
        operations.add(operation.finish());
    }

    private Supplier<String> role(String what) {
        int number = operations.size() + 1;
        return () -> "operation " + number + ", " + what;
    }

    private Supplier<String> role(String prefix, int constant) {
        int number = operations.size() + 1;
        return () -> "operation " + number + ", " + CudnnLibrary.nameOf(prefix, constant);
    }
}
