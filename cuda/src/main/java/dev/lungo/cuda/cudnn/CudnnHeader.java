package dev.lungo.cuda.cudnn;

/** The constants of {@code cudnn_graph.h}, under its names. The tests hold every field to the header. */
public final class CudnnHeader {
    public static final int CUDNN_STATUS_SUCCESS = 0;

    public static final int CUDNN_DATA_FLOAT = 0;
    public static final int CUDNN_DATA_HALF = 2;
    public static final int CUDNN_DATA_INT32 = 4;
    public static final int CUDNN_DATA_BOOLEAN = 11;

    public static final int CUDNN_REDUCE_TENSOR_ADD = 0;
    public static final int CUDNN_REDUCE_TENSOR_MAX = 3;

    public static final int CUDNN_POINTWISE_ADD = 0;
    public static final int CUDNN_POINTWISE_DIV = 6;
    public static final int CUDNN_POINTWISE_MUL = 1;
    public static final int CUDNN_POINTWISE_SUB = 9;
    public static final int CUDNN_POINTWISE_EXP = 13;
    public static final int CUDNN_POINTWISE_LOG = 15;
    public static final int CUDNN_POINTWISE_CMP_GE = 303;
    public static final int CUDNN_POINTWISE_CMP_LT = 304;
    public static final int CUDNN_POINTWISE_LOGICAL_AND = 400;
    public static final int CUDNN_POINTWISE_GEN_INDEX = 501;
    public static final int CUDNN_POINTWISE_BINARY_SELECT = 601;

    public static final int CUDNN_ATTR_POINTWISE_MODE = 0;
    public static final int CUDNN_ATTR_POINTWISE_MATH_PREC = 1;
    public static final int CUDNN_ATTR_POINTWISE_AXIS = 9;
    public static final int CUDNN_ATTR_ENGINEHEUR_MODE = 200;
    public static final int CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH = 201;
    public static final int CUDNN_ATTR_ENGINEHEUR_RESULTS = 202;
    public static final int CUDNN_ATTR_EXECUTION_PLAN_HANDLE = 400;
    public static final int CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG = 401;
    public static final int CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE = 402;
    public static final int CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION = 405;
    public static final int CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR = 750;
    public static final int CUDNN_ATTR_OPERATION_POINTWISE_XDESC = 751;
    public static final int CUDNN_ATTR_OPERATION_POINTWISE_BDESC = 752;
    public static final int CUDNN_ATTR_OPERATION_POINTWISE_YDESC = 753;
    public static final int CUDNN_ATTR_OPERATION_POINTWISE_TDESC = 758;
    public static final int CUDNN_ATTR_OPERATIONGRAPH_HANDLE = 800;
    public static final int CUDNN_ATTR_OPERATIONGRAPH_OPS = 801;
    public static final int CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT = 900;
    public static final int CUDNN_ATTR_TENSOR_DATA_TYPE = 901;
    public static final int CUDNN_ATTR_TENSOR_DIMENSIONS = 902;
    public static final int CUDNN_ATTR_TENSOR_STRIDES = 903;
    public static final int CUDNN_ATTR_TENSOR_UNIQUE_ID = 906;
    public static final int CUDNN_ATTR_TENSOR_IS_VIRTUAL = 907;
    public static final int CUDNN_ATTR_TENSOR_IS_BY_VALUE = 908;
    public static final int CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS = 1000;
    public static final int CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS = 1001;
    public static final int CUDNN_ATTR_VARIANT_PACK_WORKSPACE = 1003;
    public static final int CUDNN_ATTR_MATMUL_COMP_TYPE = 1500;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_ADESC = 1520;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_BDESC = 1521;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_CDESC = 1522;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_DESC = 1523;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC = 1525;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC = 1526;
    public static final int CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC = 1527;
    public static final int CUDNN_ATTR_REDUCTION_OPERATOR = 1600;
    public static final int CUDNN_ATTR_REDUCTION_COMP_TYPE = 1601;
    public static final int CUDNN_ATTR_OPERATION_REDUCTION_XDESC = 1610;
    public static final int CUDNN_ATTR_OPERATION_REDUCTION_YDESC = 1611;
    public static final int CUDNN_ATTR_OPERATION_REDUCTION_DESC = 1612;
    public static final int CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_CONTAINER_DESC = 1950;
    public static final int CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_YDESC = 1951;
    public static final int CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_SEQUENCE_DESC = 1952;
    public static final int CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_PAGE_TABLE_DESC = 1953;

    public static final int CUDNN_TYPE_HANDLE = 0;
    public static final int CUDNN_TYPE_DATA_TYPE = 1;
    public static final int CUDNN_TYPE_BOOLEAN = 2;
    public static final int CUDNN_TYPE_INT64 = 3;
    public static final int CUDNN_TYPE_VOID_PTR = 6;
    public static final int CUDNN_TYPE_HEUR_MODE = 8;
    public static final int CUDNN_TYPE_POINTWISE_MODE = 14;
    public static final int CUDNN_TYPE_BACKEND_DESCRIPTOR = 15;
    public static final int CUDNN_TYPE_REDUCTION_OPERATOR_TYPE = 18;
    public static final int CUDNN_TYPE_CHAR = 24;

    public static final int CUDNN_BACKEND_POINTWISE_DESCRIPTOR = 0;
    public static final int CUDNN_BACKEND_ENGINECFG_DESCRIPTOR = 3;
    public static final int CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR = 4;
    public static final int CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR = 5;
    public static final int CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR = 13;
    public static final int CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR = 15;
    public static final int CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR = 16;
    public static final int CUDNN_BACKEND_TENSOR_DESCRIPTOR = 17;
    public static final int CUDNN_BACKEND_MATMUL_DESCRIPTOR = 18;
    public static final int CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR = 19;
    public static final int CUDNN_BACKEND_REDUCTION_DESCRIPTOR = 21;
    public static final int CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR = 22;
    public static final int CUDNN_BACKEND_OPERATION_PAGED_CACHE_LOAD_DESCRIPTOR = 35;

    public static final int CUDNN_HEUR_MODE_A = 3;

    private CudnnHeader() {}
}
