package dev.lungo.cuda.headers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What g++ makes of some claims.
 *
 * @param refuted the subjects of the claims that did not compile
 * @param log the compiler's own words, which give the header's values
 */
record Verdict(List<String> refuted, String log) {
    private static final Pattern FAULTY_LINE =
            Pattern.compile("^claims:(\\d+):\\d+: +(error|required from)", Pattern.MULTILINE);

    static Verdict on(List<Claim> claims, Toolkit toolkit, Path scratch) throws IOException {
        String lines = claims.stream().map(Claim::code).collect(joining("\n"));
        Path source = Files.writeString(scratch.resolve("claims.cpp"), prelude() + "#line 1 \"claims\"\n" + lines);
        Process compiler = start(source, toolkit.headers());
        String log = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        List<String> refuted = FAULTY_LINE
                .matcher(log)
                .results()
                .map(line -> claims.get(Integer.parseInt(line.group(1)) - 1).subject())
                .distinct()
                .toList();
        if (compiler.onExit().join().exitValue() != 0 && refuted.isEmpty()) {
            throw new IllegalStateException("g++ cannot read the headers in " + toolkit.headers() + ":\n" + log);
        }
        return new Verdict(refuted, log);
    }

    private static Process start(Path source, Path headers) {
        // Without tracking, an error inside a macro is reported at the claim that uses it.
        ProcessBuilder command = new ProcessBuilder(
                "g++",
                "-std=c++17",
                "-fsyntax-only",
                "-ftrack-macro-expansion=0",
                "-Wno-deprecated-declarations",
                "-I" + headers,
                source.toString());
        command.environment().put("LC_ALL", "C");
        try {
            return command.redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new IllegalStateException("g++ cannot be started. Install it ('apt install g++').", e);
        }
    }

    private static String prelude() throws IOException {
        try (InputStream in = Verdict.class.getResourceAsStream("claims.h")) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
