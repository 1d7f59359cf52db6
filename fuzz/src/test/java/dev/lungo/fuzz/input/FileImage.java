package dev.lungo.fuzz.input;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** @param zeros how many follow the head. They stand for weights, which are never read, and take no room on disk */
record FileImage(byte[] head, long zeros) {
    FileImage(byte[] whole) {
        this(whole, 0);
    }

    void write(Path file) throws IOException {
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.write(head);
            out.setLength(head.length + zeros);
        }
    }
}
