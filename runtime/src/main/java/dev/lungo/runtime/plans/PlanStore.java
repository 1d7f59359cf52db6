package dev.lungo.runtime.plans;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The text file that keeps choices between runs. This object holds only the path. Every change reads the file under a
 * lock and replaces it atomically, so threads and processes may share it. A running {@link Plans} does not see changes
 * made after it was opened.
 *
 * <p>Every operation throws {@link PlanException} if the file cannot be read or written.
 */
public final class PlanStore {
    private final Path file;

    private PlanStore(Path file) {
        this.file = file;
    }

    /** Touches nothing: the file and its folder are made by the first change. */
    public static PlanStore at(Path file) {
        return new PlanStore(file);
    }

    public Path file() {
        return file;
    }

    /** All sections; none if the file is missing. Damaged lines are skipped, with one warning. */
    public List<StoreSection> sections() {
        return warned(StoreReader.read(file)).snapshot();
    }

    /** Makes the machine use this tag for the key. The tag is not checked here: one that no candidate has is ignored. */
    public void pin(Machine machine, PlanKey key, String tag) {
        Words.checked("tag", tag);
        warned(StoreWriter.update(file, contents -> contents.pin(machine, key, tag)));
    }

    /** Removes a pin, and says whether there was one. */
    public boolean unpin(Machine machine, PlanKey key) {
        boolean[] removed = {false};
        if (Files.exists(file)) {
            warned(StoreWriter.update(file, contents -> removed[0] = contents.unpin(machine, key)));
        }
        return removed[0];
    }

    /**
     * Adds another store's sections and entries, and returns the number of plans and pins added. What is here wins a
     * conflict. A section for the same machine under other versions stays apart until that machine next saves.
     */
    public int merge(Path other) {
        if (!Files.exists(other)) {
            throw new PlanException("There is no plan store at " + other + ". Check the path.");
        }
        StoreContents incoming = StoreReader.read(other);
        if (incoming.foreign()) {
            throw new PlanException(other + " is not a plan store: it has no section. Check the path.");
        }
        warned(incoming);
        int[] added = {0};
        warned(StoreWriter.update(file, contents -> added[0] = contents.merge(incoming)));
        return added[0];
    }

    /** Removes this machine's section, pins included, and keeps the others. */
    public void clear(Machine machine) {
        if (Files.exists(file)) {
            warned(StoreWriter.update(file, contents -> contents.remove(machine)));
        }
    }

    /** Deletes the file, whatever it holds. */
    public void clear() {
        StoreWriter.delete(file);
    }

    private static StoreContents warned(StoreContents contents) {
        String damage = contents.damage;
        if (damage != null) {
            Log.warning(damage);
        }
        return contents;
    }
}
