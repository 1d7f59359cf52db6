package dev.lungo.models;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A model's files are missing or damaged, or ask for something that Lungo lacks. The message is one line. */
public final class ModelFileException extends RuntimeException {
    private static final int MAX_MESSAGE_LENGTH = 1000;

    public ModelFileException(String message) {
        this(message, null);
    }

    public ModelFileException(String message, @Nullable Throwable cause) {
        super(oneLine(message), cause);
    }

    static ModelFileException damaged(Object file, String problem) {
        return new ModelFileException("%s is damaged: %s. Download or convert it again.".formatted(file, problem));
    }

    static ModelFileException unreadable(Path file, IOException cause) {
        return new ModelFileException("%s cannot be read: %s.".formatted(file, FileFaults.reason(cause)), cause);
    }

    /** Messages quote names from the file, which may be of any length and hold a terminal's escape codes. */
    private static String oneLine(String message) {
        int half = MAX_MESSAGE_LENGTH / 2;
        String shortened = message.length() <= MAX_MESSAGE_LENGTH
                ? message
                : message.substring(0, half) + "..." + message.substring(message.length() - half);
        return shortened.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }
}
