package dev.lungo.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.fuzz.input.Choices;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Gives inputs to a target, and keeps the first one of each fault. A fault does not end the run, so it hides no other. */
final class Runner {
    private static final String STACK = "fault.txt";

    private final Target target;
    private final Path folder;
    private final Path current;
    private final Set<String> faults = new HashSet<>();
    private long accepted;
    private long refused;

    Runner(Target target, Path folder) throws IOException {
        this.target = target;
        this.folder = folder;
        current = folder.resolve("current");
        delete(current);
        Files.createDirectories(current);
    }

    /** Most are short, since one or two edits get further into a parser than many. */
    static List<byte[]> seededInputs(long seed, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        List<byte[]> inputs = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            inputs.add(new byte[4 + random.nextInt(6 << random.nextInt(3))]);
            random.nextBytes(inputs.getLast());
        }
        return inputs;
    }

    /** The stack of each fault that was kept in a folder, under its path. */
    static List<String> faultsIn(Path folder) throws IOException {
        List<String> stacks = new ArrayList<>();
        try (Stream<Path> files = Files.find(folder, 2, (file, _) -> file.endsWith(STACK))) {
            for (Path file : files.sorted().toList()) {
                stacks.add(file.getParent() + "\n"
                        + String.join(
                                "\n", Files.readString(file).lines().limit(60).toList()));
            }
        }
        return stacks;
    }

    static void delete(Path tree) throws IOException {
        if (Files.exists(tree)) {
            empty(tree);
            Files.delete(tree);
        }
    }

    void run(byte[] input) throws IOException {
        empty(current);
        try {
            if (target.run(new Choices(input), current)) {
                accepted++;
            } else {
                refused++;
            }
        } catch (IOException | RuntimeException | Error fault) {
            keep(fault, input);
        }
    }

    long accepted() {
        return accepted;
    }

    long refused() {
        return refused;
    }

    private void keep(Throwable fault, byte[] input) throws IOException {
        String name = name(fault);
        if (faults.add(name)) {
            Path kept = folder.resolve(name);
            delete(kept);
            Files.move(current, kept);
            Files.createDirectory(current);
            Files.write(kept.resolve("choices"), input);
            // This writer replaces half a surrogate pair, which a message may quote.
            try (PrintWriter out = new PrintWriter(kept.resolve(STACK).toFile(), UTF_8)) {
                fault.printStackTrace(out);
            }
        }
    }

    /** By the innermost exception, and Lungo's nearest line. An overflowing stack ends at any line of its cycle. */
    private static String name(Throwable fault) {
        Throwable root = fault;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        List<String> lines = Stream.of(root.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.lungo.")
                        && !frame.getClassName().equals(Oracle.class.getName()))
                .map(frame -> frame.getFileName() + "-" + frame.getLineNumber())
                .toList();
        Stream<String> candidates = root instanceof StackOverflowError
                ? lines.stream().skip(lines.size() / 2).sorted()
                : lines.stream();
        return "fault-" + root.getClass().getSimpleName() + "-"
                + candidates.findFirst().orElse("elsewhere");
    }

    private static void empty(Path tree) throws IOException {
        try (Stream<Path> files = Files.walk(tree)) {
            for (Path file : files.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
