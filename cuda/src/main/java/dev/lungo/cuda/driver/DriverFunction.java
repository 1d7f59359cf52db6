package dev.lungo.cuda.driver;

import dev.lungo.cuda.link.NativeFunction;

/** What Lungo calls of {@code cuda.h}. The plain name of a {@code _v2} function resolves too, and then fails. */
public enum DriverFunction implements NativeFunction {
    cuInit("i"),
    cuDriverGetVersion("p"),
    cuGetErrorName("ip"),
    cuGetErrorString("ip"),
    cuDeviceGetCount("p"),
    cuDeviceGet("pi"),
    cuDeviceGetName("pii"),
    cuDeviceGetAttribute("pii"),
    cuDeviceTotalMem_v2("pi"),
    cuDevicePrimaryCtxRetain("pi"),
    cuDevicePrimaryCtxRelease_v2("i"),
    cuCtxSetCurrent("p"),
    cuMemGetInfo_v2("pp"),
    cuMemAlloc_v2("pl"),
    cuMemFree_v2("l"),
    cuMemHostAlloc("pli"),
    cuMemFreeHost("p"),
    cuMemcpyHtoDAsync_v2("lplp"),
    cuMemcpyDtoHAsync_v2("pllp"),
    cuMemsetD32Async("lilp"),
    cuStreamCreate("pi"),
    cuStreamDestroy_v2("p"),
    cuStreamSynchronize("p"),
    cuStreamWaitEvent("ppi"),
    cuEventCreate("pi"),
    cuEventRecord("pp"),
    cuEventDestroy_v2("p"),
    cuModuleLoadData("pp"),
    cuModuleUnload("p"),
    cuModuleGetFunction("ppp"),
    cuFuncSetAttribute("pii"),
    cuLaunchKernelEx("pppp"),
    cuStreamBeginCapture_v2("pi"),
    cuStreamGetCaptureInfo_v3("ppppppp"),
    cuStreamEndCapture("pp"),
    cuGraphGetNodes("ppp"),
    cuGraphInstantiateWithFlags("ppl"),
    cuGraphDestroy("p"),
    cuGraphExecDestroy("p"),
    cuGraphLaunch("pp");

    private final String parameters;

    DriverFunction(String parameters) {
        this.parameters = parameters;
    }

    @Override
    public String parameters() {
        return parameters;
    }
}
