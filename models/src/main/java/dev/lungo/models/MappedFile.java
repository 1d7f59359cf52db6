package dev.lungo.models;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A whole file, mapped read-only until its arena closes. */
record MappedFile(Path path, MemorySegment bytes) {
    static MappedFile map(Path path, Arena arena) {
        FailedDownloads.check(path);
        try (FileChannel channel = FileChannel.open(path)) {
            return new MappedFile(path, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena));
        } catch (IOException e) {
            throw ModelFileException.unreadable(path, e);
        }
    }

    long size() {
        return bytes.byteSize();
    }

    /**
     * A tensor that starts {@code offset} bytes after {@code dataStart}.
     *
     * @throws ArithmeticException if its end is beyond any file
     */
    StoredTensor tensor(TensorInfo info, long dataStart, long offset) {
        long start = Math.addExact(dataStart, offset);
        long end = Math.addExact(start, info.bytes());
        if (end > size()) {
            throw cutShort("tensor %s ends at byte %,d".formatted(info.name(), end));
        }
        return new StoredTensor(info, bytes.asSlice(start, info.bytes()));
    }

    /** Tensors that share bytes would let a small file ask for any amount of memory. */
    void requireApart(List<StoredTensor> tensors) {
        List<StoredTensor> ordered = new ArrayList<>(tensors);
        ordered.removeIf(tensor -> tensor.info().bytes() == 0);
        ordered.sort(Comparator.comparingLong(tensor -> tensor.data().address()));
        for (int i = 1; i < ordered.size(); i++) {
            StoredTensor before = ordered.get(i - 1);
            StoredTensor after = ordered.get(i);
            if (before.data().address() + before.info().bytes() > after.data().address()) {
                throw damaged("tensors %s and %s overlap".formatted(before.name(), after.name()));
            }
        }
    }

    ModelFileException cutShort(String need) {
        return new ModelFileException(
                "%s is cut short: %s, but the file has %,d bytes. Download it again.".formatted(path, need, size()));
    }

    ModelFileException damaged(String problem) {
        return ModelFileException.damaged(path, problem);
    }
}
