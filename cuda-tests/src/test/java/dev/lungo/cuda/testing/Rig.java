package dev.lungo.cuda.testing;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.nvrtc.Nvrtc;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** What a test needs to run kernels on {@link TestGpu}, entered on the thread that made it. */
public final class Rig implements AutoCloseable {
    public final Driver driver = new Driver(TestGpu.libraries());
    public final Context context;
    public final Memory memory;
    public final Kernels kernels;
    public final GpuStream stream;

    public Rig() {
        this(0);
    }

    public Rig(int gpu) {
        context = new Context(driver, Gpu.of(driver, gpu));
        memory = new Memory(context);
        kernels = new Kernels(context, new Nvrtc(TestGpu.libraries()), new DiskCache(null));
        context.enter();
        stream = new GpuStream(context);
    }

    /** The address of a copy on the GPU. */
    public long upload(int... words) {
        MemorySegment pinned = memory.pinned(4L * words.length).copyFrom(MemorySegment.ofArray(words));
        long address = memory.allocate(pinned.byteSize(), "a test");
        stream.upload(address, pinned, pinned.byteSize());
        return address;
    }

    /** Waits for the stream. */
    public int[] download(long address, int words) {
        MemorySegment pinned = memory.pinned(4L * words);
        stream.download(pinned, address, pinned.byteSize());
        stream.synchronize();
        return pinned.toArray(ValueLayout.JAVA_INT);
    }

    @Override
    public void close() {
        stream.close();
        kernels.close();
        memory.close();
        context.close();
    }
}
