package dev.lungo.cuda.link;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds NVIDIA's libraries where a toolkit, conda or pip puts them. */
public final class LibrarySearch {
    /** Folders to search in place of all others, the driver's included. */
    public static final String VARIABLE = "LUNGO_CUDA_PATH";

    /** The same, and stronger. */
    public static final String PROPERTY = "lungo.cuda.path";

    /** Where distributions put libraries, which the system's loader then finds by name. */
    private static final List<String> SYSTEM_FOLDERS =
            List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib");

    private final List<Path> folders;
    private final boolean exclusive;

    private LibrarySearch(List<Path> folders, boolean exclusive) {
        this.folders = folders;
        this.exclusive = exclusive;
    }

    /** Looks nowhere else. */
    public static LibrarySearch only(List<Path> folders) {
        return new LibrarySearch(List.copyOf(folders), true);
    }

    /** @throws CudaException on any system but Linux, whose names for the libraries are the only ones that Lungo knows */
    public static LibrarySearch here() {
        String system = System.getProperty("os.name", "unknown");
        if (!system.equals("Linux")) {
            throw new CudaException(
                    "Lungo can use a GPU only on Linux, and this system is %s. Use the CPU.".formatted(system));
        }
        Map<String, String> environment = new HashMap<>(System.getenv());
        String property = System.getProperty(PROPERTY);
        if (property != null) {
            environment.put(VARIABLE, property);
        }
        return of(environment, Path.of("/"));
    }

    /** @param root what the system's own folders lie below */
    static LibrarySearch of(Map<String, String> environment, Path root) {
        List<Path> chosen = paths(environment, VARIABLE);
        if (!chosen.isEmpty()) {
            return only(chosen);
        }
        Set<Path> folders = new LinkedHashSet<>(paths(environment, "LD_LIBRARY_PATH"));
        // An active environment comes before a toolkit: its libraries were chosen together, and are often newer.
        List<Path> prefixes = new ArrayList<>(paths(environment, "VIRTUAL_ENV"));
        prefixes.addAll(paths(environment, "CONDA_PREFIX"));
        paths(environment, "PATH").stream()
                .filter(bin -> Files.exists(bin.resolve("python3")))
                .forEach(bin -> prefixes.add(bin.resolveSibling("")));
        paths(environment, "HOME").forEach(home -> prefixes.add(home.resolve(".local")));
        prefixes.add(root.resolve("usr/local"));
        prefixes.forEach(prefix -> folders.addAll(pipFolders(prefix)));
        for (String variable : List.of("CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH")) {
            paths(environment, variable).forEach(prefix -> folders.addAll(toolkitFolders(prefix)));
        }
        folders.addAll(toolkitFolders(root.resolve("usr/local/cuda")));
        folders.addAll(toolkitFolders(root.resolve("opt/cuda")));
        return new LibrarySearch(List.copyOf(folders), false);
    }

    /** Only the system's loader knows the driver's library: a toolkit holds stubs of the same name. */
    public <F extends NativeFunction> Library<F> openDriver(String soname, String remedy) {
        return load(exclusive ? find(soname) : null, soname, remedy);
    }

    /**
     * @param companionPrefix libraries beside it whose names start so are opened first, since it would otherwise take
     *     them from another installation; null for none
     * @param remedy what to do if it is missing
     */
    public <F extends NativeFunction> Library<F> open(String soname, @Nullable String companionPrefix, String remedy) {
        Path file = find(soname);
        if (file != null && companionPrefix != null) {
            children(file.resolveSibling(""), companionPrefix).forEach(companion -> load(companion, soname, remedy));
        }
        return load(file, soname, remedy);
    }

    /** Whether {@link #open} would find a file. Opens nothing. */
    public boolean has(String soname) {
        return locate(soname).isPresent();
    }

    /** Changes when another build of the library is installed, and is 0 for none. Far quicker than opening it. */
    public long fingerprint(String soname) {
        Optional<Path> file = locate(soname);
        if (file.isEmpty()) {
            return 0;
        }
        // A library starts with the sizes of its parts and the linker's hash of them.
        try (InputStream bytes = Files.newInputStream(file.get())) {
            return Integer.toUnsignedLong(Arrays.hashCode(bytes.readNBytes(4096)));
        } catch (IOException unreadable) {
            return 0;
        }
    }

    private Optional<Path> locate(String soname) {
        Stream<Path> systems = exclusive ? Stream.of() : SYSTEM_FOLDERS.stream().map(folder -> Path.of(folder, soname));
        return Optional.ofNullable(find(soname))
                .or(() -> systems.filter(Files::exists).findFirst());
    }

    @Nullable
    Path find(String soname) {
        return folders.stream()
                .map(folder -> folder.resolve(soname).toAbsolutePath())
                .filter(Files::isRegularFile)
                .findFirst()
                .orElse(null);
    }

    private <F extends NativeFunction> Library<F> load(@Nullable Path file, String soname, String remedy) {
        if (file == null && exclusive) {
            throw new CudaException(
                    "%s is not in %s, where %s points. %s".formatted(soname, folders, VARIABLE, remedy));
        }
        try {
            // Never closed: the libraries keep threads and exit handlers of their own.
            return file == null
                    ? new Library<>(soname, SymbolLookup.libraryLookup(soname, Arena.global()))
                    : new Library<>(file.toString(), SymbolLookup.libraryLookup(file, Arena.global()));
        } catch (IllegalArgumentException e) {
            String problem = file == null ? soname + " was not found. " : file + " cannot be loaded. ";
            throw new CudaException(problem + remedy, e);
        }
    }

    private static List<Path> toolkitFolders(Path prefix) {
        return List.of(prefix.resolve("lib64"), prefix.resolve("lib"));
    }

    private static List<Path> pipFolders(Path prefix) {
        return children(prefix.resolve("lib"), "python3").stream()
                .flatMap(python -> Stream.of(python.resolve("site-packages"), python.resolve("dist-packages")))
                .flatMap(packages -> children(packages.resolve("nvidia"), "").stream())
                .map(folder -> folder.resolve("lib"))
                .toList();
    }

    private static List<Path> children(Path folder, String prefix) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> entry.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException absent) {
            return List.of();
        }
    }

    /** Without empty entries, which would mean whatever folder the program happens to run in. */
    private static List<Path> paths(Map<String, String> environment, String variable) {
        List<Path> paths = new ArrayList<>();
        for (String entry : environment.getOrDefault(variable, "").split(File.pathSeparator, -1)) {
            try {
                if (!entry.isBlank()) {
                    paths.add(Path.of(entry).toAbsolutePath());
                }
            } catch (InvalidPathException unusable) {
                // No library can lie there, and the other entries still count.
            }
        }
        return paths;
    }
}
