package dev.lungo.runtime.files;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Says why a file cannot be used. For the usual causes, Java's own message is only the file's name. */
public final class FileFaults {
    private FileFaults() {}

    /** A phrase without a full stop. A failure that is not a file's keeps its own words. */
    public static String reason(Throwable failure) {
        if (!(failure instanceof FileSystemException fault) || fault.getFile() == null) {
            return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        }
        return brokenLink(Path.of(fault.getFile())).orElseGet(() -> switch (fault) {
            case NoSuchFileException _ -> "no such file or folder";
            case AccessDeniedException _ -> "permission denied";
            // Making folders fails so.
            case FileAlreadyExistsException _ -> fault.getFile() + " is not a folder";
            default -> Objects.requireNonNullElse(fault.getReason(), fault.toString());
        });
    }

    /** Names the link, if the path or a folder above it is one that dangles or loops. */
    public static Optional<String> brokenLink(Path path) {
        for (Path part = path; part != null && !Files.exists(part); part = part.getParent()) {
            if (Files.isSymbolicLink(part)) {
                try {
                    return Optional.of("%s is a link to %s, which cannot be reached"
                            .formatted(part, Files.readSymbolicLink(part)));
                } catch (IOException goneMeanwhile) {
                    break;
                }
            }
        }
        return Optional.empty();
    }
}
