package dev.lungo.cuda.nvrtc;

/** The constants of {@code nvrtc.h}, under its names. The tests hold every field to the header. */
public final class NvrtcHeader {
    public static final int NVRTC_SUCCESS = 0;

    private NvrtcHeader() {}
}
