package dev.lungo.cuda.driver;

/** A point in one stream's work, for which another stream can wait. */
public final class Event implements AutoCloseable {
    private final Driver driver;
    final long handle;

    public Event(Context context) {
        driver = context.driver();
        handle = driver.query(DriverFunction.cuEventCreate, DriverHeader.CU_EVENT_DISABLE_TIMING);
    }

    @Override
    public void close() {
        driver.release(DriverFunction.cuEventDestroy_v2, handle);
    }
}
