package dev.lungo.cuda.nccl;

import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ReduceOp;
import dev.lungo.runtime.collectives.wire.NativeEnvironment;

/** NVIDIA's library of collectives, with every return code checked. */
public final class Nccl {
    /** The first with ncclCommRevoke. */
    private static final int OLDEST_VERSION = 22_807;

    private static final int MAJOR = 2;
    private static final String REMEDY = "Ranks on GPUs need it. Install it with: pip install 'nvidia-nccl-cu13==2.*'";

    private static boolean prepared;

    private final Library<NcclFunction> library;
    private final int version;

    /** @throws CudaException if it is missing, or of a version whose calls are unknown */
    public Nccl(LibrarySearch search) {
        library = search.open("libnccl.so.2", null, REMEDY);
        version = (int) query(NcclFunction.ncclGetVersion);
        if (version < OLDEST_VERSION || version / 10_000 != MAJOR) {
            throw new CudaException("%s is NCCL %s, but Lungo needs %s or a later %d. %s"
                    .formatted(
                            library.location(),
                            Library.dottedVersion(version),
                            Library.dottedVersion(OLDEST_VERSION),
                            MAJOR,
                            REMEDY));
        }
    }

    /** Its version and its file. */
    public String describe() {
        return Library.dottedVersion(version) + ", " + library.location();
    }

    /** NCCL reads these, and loads its network plugins, when it makes its first id or communicator. */
    static synchronized void prepareEnvironment() {
        if (!prepared) {
            prepared = true;
            NativeEnvironment.keepSignalsForTheJvm();
            // Registering a graph's buffers makes ranks wait for each other's capture, where no abort reaches them.
            NativeEnvironment.setDefault("NCCL_GRAPH_REGISTER", "0");
        }
    }

    void call(NcclFunction function, long... arguments) {
        check(function, library.call(function, arguments));
    }

    long query(NcclFunction function, long... others) {
        return library.query(function, status -> check(function, status), others);
    }

    void check(NcclFunction function, long status) {
        if (status != NcclHeader.ncclSuccess) {
            // The code alone says little: only the last error names, say, two ranks on one GPU.
            throw new CudaException("%s failed (%d): %s. %s"
                    .formatted(
                            function,
                            status,
                            Library.text(library.call(NcclFunction.ncclGetErrorString, status)),
                            Library.text(library.call(NcclFunction.ncclGetLastError, 0)))
                    .strip());
        }
    }

    static int type(DataType type) {
        return switch (type) {
            case FLOAT32 -> NcclHeader.ncclFloat32;
            case FLOAT64 -> NcclHeader.ncclFloat64;
            case FLOAT16 -> NcclHeader.ncclFloat16;
            case BFLOAT16 -> NcclHeader.ncclBfloat16;
            case INT8 -> NcclHeader.ncclInt8;
            case INT32 -> NcclHeader.ncclInt32;
            case INT64 -> NcclHeader.ncclInt64;
        };
    }

    static int operator(ReduceOp op) {
        return switch (op) {
            case SUM -> NcclHeader.ncclSum;
            case PRODUCT -> NcclHeader.ncclProd;
            case MIN -> NcclHeader.ncclMin;
            case MAX -> NcclHeader.ncclMax;
        };
    }
}
