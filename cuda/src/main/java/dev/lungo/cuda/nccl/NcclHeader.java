package dev.lungo.cuda.nccl;

/** The constants of {@code nccl.h}, under its names. The tests hold every field to the header. */
public final class NcclHeader {
    public static final int NCCL_UNIQUE_ID_BYTES = 128;
    public static final int NCCL_REVOKE_DEFAULT = 0;
    public static final int ncclSuccess = 0;
    public static final int ncclSum = 0;
    public static final int ncclProd = 1;
    public static final int ncclMax = 2;
    public static final int ncclMin = 3;
    public static final int ncclInt8 = 0;
    public static final int ncclInt32 = 2;
    public static final int ncclInt64 = 4;
    public static final int ncclFloat16 = 6;
    public static final int ncclFloat32 = 7;
    public static final int ncclFloat64 = 8;
    public static final int ncclBfloat16 = 9;

    private NcclHeader() {}
}
