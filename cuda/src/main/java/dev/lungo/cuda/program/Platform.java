package dev.lungo.cuda.program;

import dev.lungo.cuda.cublas.CublasLt;
import dev.lungo.cuda.cudnn.Cudnn;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nvrtc.Nvrtc;

/** What the machine gives a program. It holds nothing on the GPU, so it needs no closing. */
public record Platform(Driver driver, Gpu gpu, Nvrtc nvrtc, LibrarySearch libraries) {
    /** @throws CudaException if the driver, that GPU or the compiler cannot be used */
    public static Platform open(LibrarySearch libraries, int gpuIndex) {
        Driver driver = new Driver(libraries);
        Gpu gpu = Gpu.of(driver, gpuIndex);
        gpu.requireSupported();
        return new Platform(driver, gpu, new Nvrtc(libraries), libraries);
    }

    /** For the plan store. A library's plans were checked with one build of it, and their tags may mean others in the next. */
    public String versions() {
        return "CUDA %s, NVRTC %s, cuBLASLt %x, cuDNN %x"
                .formatted(
                        driver.version(),
                        nvrtc.version(),
                        libraries.fingerprint(CublasLt.SONAME),
                        libraries.fingerprint(Cudnn.SONAME));
    }
}
