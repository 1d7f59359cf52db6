package dev.lungo.cuda.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Compiles the stand-in into a folder named by a hash of its sources. So a JVM never sees its libraries change, and
 * Lungo's kernel cache, whose key has NVRTC's path, never serves what an older stand-in compiled.
 */
record StandInBuild(Path sources, Path output, String compiler) {
    /** What the other libraries, and the compiled kernels, are linked to. */
    static final String GPU = "libstand-in.so";

    /** Libraries by the folders of their sources. */
    private static final Map<String, String> DOUBLES = Map.of(
            "driver",
            "libcuda.so.1",
            "nvrtc",
            "libnvrtc.so.13",
            "cublas",
            "libcublasLt.so.13",
            "cupti",
            "libcupti.so.13",
            "nccl",
            "libnccl.so.2",
            "cudnn",
            "libcudnn.so.9",
            "cudnn_graph",
            "libcudnn_graph.so.9");

    // Fibers leave by longjmp from stacks of their own, which the hardening of some distributions forbids.
    private static final List<String> FLAGS = List.of(
            "-std=c++17",
            "-Wall",
            "-Wextra",
            "-mavx2",
            "-mfma",
            "-mf16c",
            "-ffp-contract=off",
            "-fno-strict-aliasing",
            "-U_FORTIFY_SOURCE",
            "-fcf-protection=none",
            "-shared",
            "-fPIC",
            "-pthread",
            "-fno-semantic-interposition",
            "-Wl,-z,defs,-Bsymbolic,-rpath,$ORIGIN");

    static StandInBuild ofThisCheckout() {
        Path module = module();
        return new StandInBuild(module.resolve("src/test/native"), module.resolve("target/stand-in"), "g++");
    }

    Path folder() {
        if (!System.getProperty("os.name").equals("Linux")
                || !System.getProperty("os.arch").equals("amd64")) {
            throw new IllegalStateException("The stand-in for a GPU runs only on Linux on x86-64, with AVX2.");
        }
        try {
            Path folder = output.resolve(hash());
            Files.createDirectories(output);
            try (FileChannel channel = FileChannel.open(
                            output.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    FileLock _ = channel.lock()) {
                Path finished = folder.resolve("finished");
                if (!Files.exists(finished)) {
                    build(folder);
                    Files.createFile(finished);
                }
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException("The stand-in for a GPU cannot be built in " + output, e);
        }
    }

    private void build(Path folder) throws IOException {
        Path headers = Files.createDirectories(folder.resolve("kernel"));
        for (Path header : files(sources.resolve("kernel"))) {
            Files.copy(header, headers.resolve(header.getFileName()), StandardCopyOption.REPLACE_EXISTING);
        }
        compile("gpu", folder.resolve(GPU), "-Wl,-soname," + GPU);
        // The doubles have no soname: NVIDIA's own libraries, in the same JVM, would take one of that name for the real
        // one.
        DOUBLES.entrySet().parallelStream()
                .forEach(entry -> compile(
                        entry.getKey(),
                        folder.resolve(entry.getValue()),
                        folder.resolve(GPU).toString()));
    }

    /** As one unit, so that the standard headers are read once. */
    private void compile(String part, Path library, String linking) {
        List<String> command = new ArrayList<>(List.of(compiler, "-O2", "-o", library.toString()));
        command.addAll(FLAGS);
        try {
            for (Path file : files(sources.resolve(part))) {
                if (file.toString().endsWith(".cpp")) {
                    command.addAll(List.of("-include", file.toString()));
                }
            }
            command.addAll(List.of("-x", "c++", "/dev/null", "-x", "none", linking, "-ldl"));
            Process process = start(command);
            String log = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(
                        "%s cannot build the stand-in's %s:%n%s".formatted(compiler, library.getFileName(), log));
            }
            System.err.print(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Process start(List<String> command) {
        try {
            return new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new IllegalStateException(
                    "The stand-in for a GPU needs %s, which cannot be started. Install it ('apt install g++')."
                            .formatted(compiler),
                    e);
        }
    }

    private String hash() throws IOException {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update((FLAGS + " " + new TreeMap<>(DOUBLES)).getBytes(StandardCharsets.UTF_8));
            for (Path file : files(sources)) {
                digest.update(sources.relativize(file).toString().getBytes(StandardCharsets.UTF_8));
                digest.update(Files.readAllBytes(file));
            }
            return HexFormat.of().formatHex(digest.digest(), 0, 8);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> Files.isRegularFile(file) && !file.endsWith("README.md"))
                    .sorted()
                    .toList();
        }
    }

    private static Path module() {
        String root = System.getProperty("lungo.root");
        if (root != null) {
            return Path.of(root, "cuda-tests").toAbsolutePath();
        }
        try {
            Path testClasses = Path.of(StandInBuild.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return testClasses.resolve("../..").normalize();
        } catch (URISyntaxException e) {
            throw new IllegalStateException("Set the system property lungo.root to the repository's folder.", e);
        }
    }
}
