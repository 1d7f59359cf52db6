package dev.lungo.cuda.cudnn;

import dev.lungo.cuda.link.NativeFunction;

/** What Lungo calls of {@code cudnn_graph.h}. */
public enum CudnnFunction implements NativeFunction {
    cudnnGetVersion(""),
    cudnnGetCudartVersion(""),
    cudnnGetErrorString("i"),
    cudnnGetLastErrorString("pl"),
    cudnnCreate("p"),
    cudnnDestroy("p"),
    cudnnSetStream("pp"),
    cudnnBackendCreateDescriptor("ip"),
    cudnnBackendSetAttribute("piilp"),
    cudnnBackendFinalize("p"),
    cudnnBackendGetAttribute("piilpp"),
    cudnnBackendDestroyDescriptor("p"),
    cudnnBackendExecute("ppp");

    private final String parameters;

    CudnnFunction(String parameters) {
        this.parameters = parameters;
    }

    @Override
    public String parameters() {
        return parameters;
    }

    @Override
    public char result() {
        return switch (this) {
            case cudnnGetVersion, cudnnGetCudartVersion -> 'l';
            case cudnnGetErrorString -> 'p';
            case cudnnGetLastErrorString -> 'v';
            default -> 'i';
        };
    }
}
