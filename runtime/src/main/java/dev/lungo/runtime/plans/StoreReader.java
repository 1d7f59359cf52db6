package dev.lungo.runtime.plans;

import dev.lungo.runtime.files.FileFaults;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a store, as this library or any editor wrote it. A damaged line costs only itself. */
final class StoreReader {
    private final Path file;
    private final StoreContents contents = new StoreContents();
    private List<String> comments = contents.comments;

    /** Null before the first header and after a damaged one, whose entries must not pass for the last machine's. */
    private @Nullable Section section;

    private int lineNumber;
    private int firstDamaged;
    private int damaged;

    private StoreReader(Path file) {
        this.file = file;
    }

    /** A missing file is empty. One that cannot be used at all, and so must not be overwritten, is an exception. */
    static StoreContents read(Path file) {
        if (!Files.exists(file)) {
            return new StoreContents();
        }
        if (!Files.isRegularFile(file)) {
            throw new PlanException("The plan store " + file + " is not a plain file. Move it away.");
        }
        try {
            return new StoreReader(file).readLines();
        } catch (NoSuchFileException e) {
            return new StoreContents();
        } catch (IOException e) {
            throw new PlanException("Cannot read the plan store " + file + ": " + FileFaults.reason(e) + ".", e);
        }
    }

    private StoreContents readLines() throws IOException {
        try (BufferedReader lines = new BufferedReader(new StringReader(text()))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                lineNumber++;
                // Joining files leaves byte order marks at the start of later lines.
                readLine((line.startsWith("\uFEFF") ? line.substring(1) : line).strip());
                if (lineNumber > StoreFormat.MAX_LINES || contents.sections.size() > StoreFormat.MAX_SECTIONS) {
                    throw tooLarge();
                }
            }
        }
        if (damaged > 0) {
            contents.damage = contents.holdsNothingOfAStore()
                    ? file + " is not a plan store and is ignored. The next save renames it to "
                            + StoreWriter.setAside(file).getFileName() + "."
                    : "Skipped " + damaged + (damaged == 1 ? " damaged line" : " damaged lines") + " in " + file
                            + ", from line " + firstDamaged + ". Correct or delete what is damaged; the rest is used.";
        }
        return contents;
    }

    private String text() throws IOException {
        if (Files.size(file) > StoreFormat.MAX_BYTES) {
            throw tooLarge();
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(StoreFormat.MAX_BYTES);
        }
        int mark = bytes.length < 2 ? 0 : (Byte.toUnsignedInt(bytes[0]) << 8) | Byte.toUnsignedInt(bytes[1]);
        return new String(bytes, mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
    }

    private void readLine(String line) {
        try {
            if (line.length() > StoreFormat.MAX_LINE_CHARS) {
                skip(line);
            } else if (line.startsWith("#")) {
                comments.add(line);
            } else if (line.startsWith("[")) {
                section = contents.section(StoreFormat.parseHeader(line));
                comments = section.comments;
            } else if (line.startsWith(StoreFormat.MAGIC)) {
                checkVersion(Integer.parseInt(
                        line.substring(StoreFormat.MAGIC.length()).strip()));
                contents.hasFormatLine = true;
            } else if (!line.isEmpty()) {
                readEntry(line);
            }
        } catch (IllegalArgumentException e) {
            skip(line);
        }
    }

    private void readEntry(String line) {
        if (section == null) {
            skip(line);
            return;
        }
        int comment = line.replace('\t', ' ').indexOf(" #");
        StoreFormat.parseEntry(comment < 0 ? line : line.substring(0, comment), section);
        if (comment >= 0) {
            comments.add(line.substring(comment + 1));
        }
    }

    private void checkVersion(int version) {
        if (version != StoreFormat.VERSION) {
            throw new PlanException(
                    "The plan store " + file + " has format " + version + " (here " + StoreFormat.VERSION
                            + "), so it is neither used nor changed. Use the version that wrote it, or delete it.");
        }
    }

    /** Text is kept as a comment, so that a save never destroys a mistyped edit. */
    private void skip(String line) {
        if (damaged++ == 0) {
            firstDamaged = lineNumber;
        }
        if (line.startsWith("[") || line.contains("device=") || line.contains("vector-bits=")) {
            section = null;
        }
        String comment = "# damaged: " + line;
        if (comment.length() <= StoreFormat.MAX_LINE_CHARS
                && line.chars().noneMatch(c -> c != '\t' && Character.isISOControl(c))) {
            comments.add(comment);
        }
    }

    private PlanException tooLarge() {
        return new PlanException(file + " is larger than a plan store may be (" + StoreFormat.LIMITS
                + "), so it is neither used nor changed. Delete it.");
    }
}
