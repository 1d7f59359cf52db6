package dev.lungo.cuda.cupti;

import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityGetNextRecord;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityPopExternalCorrelationId;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivitySetAttribute;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiGetCallbackName;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiGetResultString;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiGetTimestamp;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiGetVersion;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** NVIDIA's tracing library, with every return code checked. For one thread at a time. */
public final class Cupti {
    private static final int OLDEST_RELEASE = 1300;

    /** Each release may lay its records out anew, so a later one is refused until the tests have read its headers. */
    private static final int NEWEST_RELEASE = 1305;

    private static final int CLOCK_READINGS = 5;

    private final Library<CuptiFunction> library;
    private final MemorySegment answer = Arena.ofAuto().allocate(JAVA_LONG);
    private final int release;

    /** @throws CudaException if it is missing, or of a release whose records are unknown */
    public Cupti(LibrarySearch search) {
        String remedy = "Install one with: pip install 'nvidia-cuda-cupti>=%s,<%s'"
                .formatted(name(OLDEST_RELEASE), name(NEWEST_RELEASE + 1));
        library = search.open("libcupti.so.13", null, remedy);
        release = (int) query(cuptiGetVersion) / 100;
        if (release < OLDEST_RELEASE || release > NEWEST_RELEASE) {
            throw new CudaException("%s is CUPTI %s, whose records Lungo cannot read. %s"
                    .formatted(library.location(), name(release), remedy));
        }
    }

    /** Its version and its file. */
    public String describe() {
        return name(release) + ", " + library.location();
    }

    void call(CuptiFunction function, long... arguments) {
        check(function, library.call(function, arguments));
    }

    void popId(int kind) {
        call(cuptiActivityPopExternalCorrelationId, kind, answer.address());
    }

    void keepBuffersPerThread() {
        try (Arena arena = Arena.ofConfined()) {
            call(
                    cuptiActivitySetAttribute,
                    CuptiHeader.CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER,
                    arena.allocateFrom(JAVA_LONG, 1L).address(),
                    arena.allocateFrom(JAVA_BYTE, (byte) 1).address());
        }
    }

    /** What turns the time of a record into the other clock's, from the reading that took least long. */
    long offsetTo(LongSupplier clock) {
        long shortest = Long.MAX_VALUE;
        long offset = 0;
        for (int i = 0; i < CLOCK_READINGS; i++) {
            long before = clock.getAsLong();
            long own = query(cuptiGetTimestamp);
            long length = clock.getAsLong() - before;
            if (length < shortest) {
                shortest = length;
                offset = before + length / 2 - own;
            }
        }
        return offset;
    }

    /** Of a function of the driver or the runtime, without the release that the runtime's carry. */
    String functionName(int domain, int id) {
        return library.call(cuptiGetCallbackName, domain, id, answer.address()) == CuptiHeader.CUPTI_SUCCESS
                ? Library.text(answer.get(JAVA_LONG, 0)).replaceFirst("_v\\d{4,}$", "")
                : "function " + id;
    }

    /**
     * Gives each record as the rest of the buffer, since only CUPTI knows how long it is.
     *
     * @return false if an unfinished record, which a forced flush can leave, hid the rest
     */
    boolean forEachRecord(MemorySegment buffer, Consumer<MemorySegment> reader) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment cursor = arena.allocate(JAVA_LONG);
            while (buffer.byteSize() > 0) {
                long status =
                        library.call(cuptiActivityGetNextRecord, buffer.address(), buffer.byteSize(), cursor.address());
                if (status == CuptiHeader.CUPTI_ERROR_MAX_LIMIT_REACHED
                        || status == CuptiHeader.CUPTI_ERROR_INVALID_KIND) {
                    return status == CuptiHeader.CUPTI_ERROR_MAX_LIMIT_REACHED;
                }
                check(cuptiActivityGetNextRecord, status);
                reader.accept(buffer.asSlice(cursor.get(JAVA_LONG, 0) - buffer.address()));
            }
            return true;
        }
    }

    private long query(CuptiFunction function) {
        return library.query(function, status -> check(function, status));
    }

    private void check(CuptiFunction function, long status) {
        if (status != CuptiHeader.CUPTI_SUCCESS) {
            boolean known = library.call(cuptiGetResultString, status, answer.address()) == CuptiHeader.CUPTI_SUCCESS;
            throw new CudaException("%s failed with %s (%d)."
                    .formatted(function, known ? Library.text(answer.get(JAVA_LONG, 0)) : "an unknown error", status));
        }
    }

    private static String name(int release) {
        return release / 100 + "." + release % 100;
    }
}
