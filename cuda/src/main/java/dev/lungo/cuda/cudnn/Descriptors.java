package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendCreateDescriptor;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendDestroyDescriptor;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendFinalize;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendGetAttribute;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendSetAttribute;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_BACKEND_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_CHAR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_INT64;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Descriptors that are freed together, the newest first, since each may refer to older ones. */
final class Descriptors implements AutoCloseable {
    private final CudnnLibrary library;
    private final Deque<Descriptor> made = new ArrayDeque<>();

    Descriptors(CudnnLibrary library) {
        this.library = library;
    }

    /** @param role tells it from others of its kind, for errors */
    Descriptor create(int kind, Supplier<String> role) {
        made.push(new Descriptor(kind, role));
        return made.getFirst();
    }

    @Override
    public void close() {
        made.forEach(each -> library.release(cudnnBackendDestroyDescriptor, each::toString, each.handle));
        made.clear();
    }

    /** One of the library's objects. It takes attributes until it is finished, and only then gives any or is of use. */
    final class Descriptor {
        private final int kind;
        private final Supplier<String> role;
        private final long handle;

        private Descriptor(int kind, Supplier<String> role) {
            this.kind = kind;
            this.role = role;
            handle = library.create(cudnnBackendCreateDescriptor, this::toString, kind);
        }

        long handle() {
            return handle;
        }

        /** Of a type narrower than 64 bits there can be one value only, whose low bytes the library reads. */
        Descriptor set(int attribute, int type, long... values) {
            try (Arena arena = Arena.ofConfined()) {
                return set(attribute, type, values.length, arena.allocateFrom(JAVA_LONG, values));
            }
        }

        Descriptor set(int attribute, Descriptor... others) {
            return set(attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles(List.of(others)));
        }

        Descriptor setText(int attribute, byte[] text) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment terminated = arena.allocate(text.length + 1L).copyFrom(MemorySegment.ofArray(text));
                return set(attribute, CUDNN_TYPE_CHAR, text.length, terminated);
            }
        }

        Descriptor finish() {
            library.call(cudnnBackendFinalize, this::toString, handle);
            return this;
        }

        long getLong(int attribute) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment value = arena.allocate(JAVA_LONG);
                get(attribute, CUDNN_TYPE_INT64, 1, value);
                return value.get(JAVA_LONG, 0);
            }
        }

        byte[] getText(int attribute) {
            long size = get(attribute, CUDNN_TYPE_CHAR, 0, MemorySegment.NULL);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment text = arena.allocate(size + 1);
                return text.asSlice(0, get(attribute, CUDNN_TYPE_CHAR, size, text))
                        .toArray(JAVA_BYTE);
            }
        }

        /** The library fills descriptors that exist already, and may fill fewer than it first announced. */
        List<Descriptor> getAll(int attribute, int resultKind) {
            long announced = get(attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, MemorySegment.NULL);
            if (announced == 0) {
                return List.of();
            }
            List<Descriptor> results = Stream.generate(() -> create(resultKind, role))
                    .limit(announced)
                    .toList();
            try (Arena arena = Arena.ofConfined()) {
                long filled = get(
                        attribute,
                        CUDNN_TYPE_BACKEND_DESCRIPTOR,
                        announced,
                        arena.allocateFrom(JAVA_LONG, handles(results)));
                return results.stream().limit(filled).toList();
            }
        }

        @Override
        public String toString() {
            return CudnnLibrary.nameOf("CUDNN_BACKEND_", kind) + " (" + role.get() + ")";
        }

        private Descriptor set(int attribute, int type, long count, MemorySegment values) {
            library.call(
                    cudnnBackendSetAttribute,
                    () -> describe(attribute),
                    handle,
                    attribute,
                    type,
                    count,
                    values.address());
            return this;
        }

        /** Gives the count. */
        private long get(int attribute, int type, long room, MemorySegment into) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment count = arena.allocate(JAVA_LONG);
                library.call(
                        cudnnBackendGetAttribute,
                        () -> describe(attribute),
                        handle,
                        attribute,
                        type,
                        room,
                        count.address(),
                        into.address());
                return count.get(JAVA_LONG, 0);
            }
        }

        private String describe(int attribute) {
            return CudnnLibrary.nameOf("CUDNN_ATTR_", attribute) + " of " + this;
        }

        private static long[] handles(List<Descriptor> descriptors) {
            return descriptors.stream().mapToLong(Descriptor::handle).toArray();
        }
    }
}
