package dev.lungo.cuda.nccl;

import dev.lungo.cuda.link.NativeFunction;

/** What Lungo calls of {@code nccl.h}. */
public enum NcclFunction implements NativeFunction {
    ncclGetVersion("p", 'i'),
    ncclGetErrorString("i", 'p'),
    ncclGetLastError("p", 'p'),
    ncclGetUniqueId("p", 'i'),
    ncclCommInitRank("piui", 'i'),
    ncclCommGetAsyncError("pp", 'i'),
    ncclCommRevoke("pi", 'i'),
    ncclCommAbort("p", 'i'),
    ncclCommDestroy("p", 'i'),
    ncclGroupStart("", 'i'),
    ncclGroupEnd("", 'i'),
    ncclSend("pliipp", 'i'),
    ncclRecv("pliipp", 'i'),
    ncclAllReduce("ppliipp", 'i'),
    ncclReduce("ppliiipp", 'i');

    private final String parameters;
    private final char result;

    NcclFunction(String parameters, char result) {
        this.parameters = parameters;
        this.result = result;
    }

    @Override
    public String parameters() {
        return parameters;
    }

    @Override
    public char result() {
        return result;
    }
}
