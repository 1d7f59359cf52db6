package dev.lungo.cuda.driver;

/** Work that was recorded once, and is replayed with one call. */
public final class CapturedGraph implements AutoCloseable {
    private final Driver driver;
    final long handle;

    CapturedGraph(Driver driver, long handle) {
        this.driver = driver;
        this.handle = handle;
    }

    @Override
    public void close() {
        driver.release(DriverFunction.cuGraphExecDestroy, handle);
    }
}
