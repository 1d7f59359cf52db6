package dev.lungo.cuda.nvrtc;

import dev.lungo.cuda.link.NativeFunction;

/** What Lungo calls of {@code nvrtc.h}. */
public enum NvrtcFunction implements NativeFunction {
    nvrtcVersion("pp"),
    nvrtcGetErrorString("i"),
    nvrtcCreateProgram("pppipp"),
    nvrtcDestroyProgram("p"),
    nvrtcCompileProgram("pip"),
    nvrtcGetProgramLogSize("pp"),
    nvrtcGetProgramLog("pp"),
    nvrtcGetCUBINSize("pp"),
    nvrtcGetCUBIN("pp");

    private final String parameters;

    NvrtcFunction(String parameters) {
        this.parameters = parameters;
    }

    @Override
    public String parameters() {
        return parameters;
    }

    @Override
    public char result() {
        return this == nvrtcGetErrorString ? 'p' : 'i';
    }
}
