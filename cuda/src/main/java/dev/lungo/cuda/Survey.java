package dev.lungo.cuda;

import dev.lungo.cuda.cublas.CublasLt;
import dev.lungo.cuda.cudnn.Cudnn;
import dev.lungo.cuda.cupti.Cupti;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nccl.Nccl;
import dev.lungo.cuda.nvrtc.Nvrtc;
import dev.lungo.cuda.program.Platform;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** What {@code lungo doctor} says of the GPUs and of NVIDIA's libraries. */
final class Survey {
    private Survey() {}

    /** The suppliers may throw a {@link CudaException}, which becomes a finding. */
    static Map<String, String> of(Supplier<LibrarySearch> libraries, Supplier<Platform> platform) {
        String verdict = finding(() -> {
            var _ = platform.get();
            return "available with --device cuda, but this back end has not yet been run on a GPU";
        });
        Map<String, String> gpus = new LinkedHashMap<>();
        String driver = finding(() -> describeDriver(new Driver(libraries.get()), gpus));
        if (gpus.isEmpty()) {
            // Without a GPU, the libraries are of no interest.
            return Map.of("CUDA", verdict);
        }
        LibrarySearch search = libraries.get();
        Map<String, String> survey = new LinkedHashMap<>();
        survey.put("CUDA", verdict);
        survey.put("  Driver", driver);
        survey.putAll(gpus);
        survey.put("  NVRTC", finding(() -> new Nvrtc(search).describe()));
        survey.put("  cuBLASLt", finding(() -> CublasLt.describe(search)));
        survey.put("  cuDNN", finding(() -> Cudnn.describe(search)));
        survey.put("  CUPTI", finding(() -> new Cupti(search).describe()));
        survey.put("  NCCL", finding(() -> new Nccl(search).describe()));
        return survey;
    }

    /** @param gpus gets a finding for each GPU that the driver sees */
    private static String describeDriver(Driver driver, Map<String, String> gpus) {
        for (int i = 0; i < driver.gpuCount(); i++) {
            Gpu gpu = Gpu.of(driver, i);
            gpus.put(
                    "  cuda:" + i,
                    String.format(
                            Locale.ROOT,
                            "%s, compute capability %s, %,d MB",
                            gpu.name(),
                            gpu.capability(),
                            gpu.memoryBytes() >> 20));
        }
        return "CUDA " + driver.version();
    }

    private static String finding(Supplier<String> probe) {
        try {
            return probe.get();
        } catch (CudaException e) {
            return "no: " + e.getMessage();
        }
    }
}
