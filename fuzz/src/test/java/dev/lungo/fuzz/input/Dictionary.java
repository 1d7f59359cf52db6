package dev.lungo.fuzz.input;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.StringEntry;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The words that a parser knows, taken from its class files so that no list can fall behind it. */
public final class Dictionary {
    private static final String WORD = "[^\\p{Cntrl} ;]{1,60}";

    private Dictionary() {}

    /** Of every class in the packages of these. */
    public static List<String> ofPackages(Class<?>... members) {
        Set<String> words = new TreeSet<>();
        for (Class<?> member : members) {
            words.addAll(ofClasses(member, "*"));
        }
        return List.copyOf(words);
    }

    /** Of the classes beside this one whose names match a glob. */
    public static List<String> ofClasses(Class<?> neighbour, String glob) {
        String folder = neighbour.getPackageName().replace('.', '/');
        try {
            Path source = Path.of(neighbour
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            if (Files.isDirectory(source)) {
                return read(source.resolve(folder), glob);
            }
            try (FileSystem jar = FileSystems.newFileSystem(source)) {
                return read(jar.getPath(folder), glob);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<String> read(Path folder, String glob) throws IOException {
        Set<String> words = new TreeSet<>();
        try (DirectoryStream<Path> classes = Files.newDirectoryStream(folder, glob + ".class")) {
            for (Path file : classes) {
                for (PoolEntry entry : ClassFile.of().parse(file).constantPool()) {
                    if (entry instanceof StringEntry text && text.stringValue().matches(WORD)) {
                        words.add(text.stringValue());
                    }
                }
            }
        }
        if (words.isEmpty()) {
            throw new IllegalStateException("No class matches %s in %s.".formatted(glob, folder));
        }
        return List.copyOf(words);
    }
}
