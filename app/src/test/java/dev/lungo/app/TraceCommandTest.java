package dev.lungo.app;

import static dev.lungo.app.Cli.lungo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TraceCommandTest {
    private static final Path FIXTURES = Cli.MODELS.resolveSibling("traces");
    /** In microseconds. The step has 4 + 10 of host time, 100 of a kernel, 36 of waiting, and 50 of nothing. */
    private static final List<String> STEP = List.of(
            slice("user_annotation", "ProfilerStep#7", 900, 901, 0, 200, "'tokens':1,'prompt tokens':0"),
            slice(
                    "cpu_op",
                    "blk.3.attn_out",
                    900,
                    901,
                    10,
                    140,
                    "'External id':2,'layer':3,'kernel':'product','rows':1,'bytes':2600000,'operations':5200000"),
            slice("cuda_runtime", "dispatch", 900, 901, 10, 4, "'External id':2,'correlation':11"),
            slice("kernel", "product", 0, 1, 14, 100, "'External id':2,'device':0,'stream':1,'thread':901"),
            slice("kernel", "product", 0, 2, 24, 120, "'External id':2,'device':0,'stream':2,'thread':902"),
            slice("cuda_runtime", "wait for helpers", 900, 901, 114, 36, ""),
            slice("cpu_op", "deliver", 900, 901, 150, 10, "'External id':3"),
            slice("cpu_op", "sample", 900, 901, 152, 7, "'External id':4"),
            slice("kernel", "AllReduce", 0, 3, 134, 30, "'device':0,'stream':3,'Collective name':'allreduce'"),
            slice("gpu_memcpy", "Memcpy DtoH", 0, 3, 184, 10, "'device':0,'stream':3,'bytes':50000"),
            "{'ph':'s','cat':'ac2g','name':'ac2g','id':11,'pid':900,'tid':901,'ts':10}");

    @TempDir
    Path temp;

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2})
    void aSummaryAddsUpAsWorkedOutByHandInAnyOrderOfEvents(long seed) throws IOException {
        List<String> events = new ArrayList<>(STEP);
        Collections.shuffle(events, new Random(seed));
        JsonNode summary = lungo(
                        "trace", "summary", write("t.json", "", events), "--json", "--bandwidth", 25, "--peak", 400)
                .json();
        assertRow(
                summary.at("/steps/0"),
                Map.of("ms", .2, "kernel", .5, "idle", .18, "host", .07, "unaccounted", .25, "device_busy", .8));
        assertRow(
                summary.at("/devices/0"),
                Map.of(
                        "ms",
                        .18,
                        "compute_ms",
                        .13,
                        "communication_ms",
                        .02,
                        "hidden_communication_ms",
                        .01,
                        "memory_ms",
                        .01,
                        "idle_ms",
                        .02));
        assertRow(
                row(summary, "kernels", "product"),
                Map.of(
                        "count",
                        1.,
                        "ms",
                        .13,
                        "stream_ms",
                        .22,
                        "gb_per_s",
                        20.,
                        "of_bandwidth",
                        .8,
                        "gop_per_s",
                        40.,
                        "of_peak",
                        .1));
        assertThat(row(summary, "kernels", "product").get("bound").asString()).isEqualTo("memory");
        assertRow(row(summary, "kernels", "Memcpy DtoH"), Map.of("gb_per_s", 5.));
        assertRow(row(summary, "operations", "attn_out"), Map.of("ms", .14, "own_ms", .14, "device_ms", .13));
        assertRow(row(summary, "operations", "deliver"), Map.of("ms", .01, "own_ms", .003));
        assertRow(summary.at("/layers/0"), Map.of("layer", 3., "ms", .14));
    }

    @Test
    void whatTheWindowCutShortGivesNoRate() throws IOException {
        List<String> clipped = STEP.stream()
                .map(event -> event.replaceFirst("'(tokens|layer)'", "'clipped':true,$0"))
                .toList();
        JsonNode summary = lungo("trace", "summary", write("t.json", "", clipped), "--json")
                .json();
        assertThat(summary.at("/steps/0/phase").asString()).isEqualTo("cut short");
        assertThat(summary.at("/steps/0/rows_per_s").isNull()).isTrue();
        assertThat(row(summary, "kernels", "product").get("gb_per_s").isNull()).isTrue();
        assertRow(row(summary, "kernels", "product"), Map.of("ms", .13));
    }

    @Test
    void threadsSharesOfOneLoopCountOnce() throws IOException {
        Path trace = write(
                "t.json",
                "",
                List.of(
                        slice("cpu_op", "load", 9, 9, 0, 100, "'External id':2"),
                        slice("kernel", "load", 0, 1, 10, 50, "'External id':2,'thread':9"),
                        slice("kernel", "load", 0, 2, 20, 50, "'External id':2,'thread':10")));
        assertRow(
                lungo("trace", "summary", trace, "--json").json().at("/kernels/0"),
                Map.of("count", 1., "ms", .06, "stream_ms", .1));
    }

    @ParameterizedTest
    @CsvSource({"25, 45, arithmetic", "10, 400, cache", "100, 400, neither"})
    void theNearerLimitIsNamed(int bandwidth, int peak, String bound) throws IOException {
        assertThat(lungo("trace", "summary", write("t.json", "", STEP), "--bandwidth", bandwidth, "--peak", peak)
                        .result())
                .containsPattern("product .* " + bound + "\n");
    }

    @Test
    void anotherMachinesKernelsAreNotHeldAgainstThisOnesLimits() throws IOException {
        Path trace = write("t.json", "'deviceProperties':[{'id':0,'name':'Other CPU','threads':1}],", STEP);
        assertThat(lungo("trace", "summary", trace).result())
                .contains("Other CPU", "--bandwidth")
                .doesNotContain("Of limit");
    }

    @Test
    void operationsAgreeWithPyTorchsOwnTable() {
        JsonNode summary = lungo("trace", "summary", FIXTURES.resolve("pytorch.json"), "--json")
                .json();
        JsonNode expected = JsonMapper.shared().readTree(FIXTURES.resolve("pytorch-averages.json"));
        assertThat(expected).isNotEmpty();
        expected.forEachEntry((name, own) -> {
            JsonNode row = row(summary, "operations", name);
            assertThat(row.get("count").intValue())
                    .as(name)
                    .isEqualTo(own.get("count").intValue());
            assertThat(1000 * row.get("own_ms").doubleValue())
                    .as(name)
                    .isCloseTo(own.get("self_us").doubleValue(), within(0.05));
        });
        assertThat(summary.at("/steps/0/count").intValue()).isEqualTo(2);
    }

    @Test
    void aTraceOfTheFirstFormatStillOpens() {
        JsonNode summary = lungo("trace", "summary", FIXTURES.resolve("lungo-1.json.gz"), "--json")
                .json();
        assertThat(summary.get("steps"))
                .extracting(
                        step -> step.get("phase").asString(),
                        step -> step.get("count").intValue())
                .containsExactly(tuple("prefill", 1), tuple("decode", 2));
    }

    @Test
    void aDiffPutsTheLargestChangeFirst() throws IOException {
        Path before = write(
                "a.json",
                "",
                List.of(
                        slice("cpu_op", "same", 1, 1, 0, 500, ""),
                        slice("cpu_op", "slower", 1, 1, 500, 10, ""),
                        slice("cpu_op", "gone", 1, 1, 510, 5, "")));
        Path after = write(
                "b.json",
                "",
                List.of(
                        slice("cpu_op", "same", 1, 1, 0, 500, ""),
                        slice("cpu_op", "slower", 1, 1, 500, 20, ""),
                        slice("cpu_op", "slower", 1, 1, 520, 40, "")));
        JsonNode operations =
                lungo("trace", "diff", before, after, "--json").json().get("operations");
        assertThat(operations).extracting(row -> row.get("name").asString()).containsExactly("slower", "gone", "same");
        assertRow(
                operations.get(0),
                Map.of("count_after", 2., "mean_us_before", 10., "mean_us_after", 30., "ratio", 3., "change_ms", .05));
        assertThat(operations.at("/1/ratio").isNull()).isTrue();
        assertThat(lungo("trace", "diff", before, after, "--top", 1).result())
                .contains("slower", "and 2 more")
                .doesNotContain("gone");
    }

    @ParameterizedTest
    @CsvSource({"clock, 5000.001", "steps, 0"})
    void mergingLinesRanksUpAndKeepsThemApart(String align, double lag) throws IOException {
        Path zero = write("0.json", "'distributedInfo':{'rank':0},'baseTimeNanoseconds':1700000000000000000,", STEP);
        Path one = write("1.json", "'distributedInfo':{'rank':1},'baseTimeNanoseconds':1700000000005000001,", STEP);
        Path merged = temp.resolve("all.json");
        lungo("trace", "merge", one, zero, "-o", merged, "--align", align).result();
        List<JsonNode> events = JsonMapper.shared()
                .readTree(merged)
                .get("traceEvents")
                .valueStream()
                .toList();
        assertThat(events.stream().filter(event -> event.get("name").asString().startsWith("ProfilerStep")))
                .extracting(
                        step -> step.at("/args/merged rank").intValue(),
                        step -> step.get("ts").doubleValue())
                .containsExactly(tuple(0, 0.0), tuple(1, lag));
        assertThat(events.stream()
                        .filter(event -> event.has("id"))
                        .map(flow -> flow.get("id").longValue())
                        .distinct())
                .hasSize(2);
        assertThat(events.stream().map(event -> event.get("pid")).distinct()).hasSize(4);
        JsonNode summary = lungo("trace", "summary", merged, "--json").json();
        assertThat(summary.get("steps"))
                .hasSize(2)
                .allSatisfy(step -> assertRow(step, Map.of("kernel", .5, "device_busy", .8)));
        assertThat(summary.get("devices"))
                .hasSize(2)
                .allSatisfy(device -> assertRow(device, Map.of("compute_ms", .13)));
        lungo("trace", "merge", merged, zero, "-o", temp.resolve("again.json")).assertFails(1, "already merged");
    }

    @Test
    void aFileThatIsCutOffAnywhereSaysSo() throws IOException {
        byte[] plain = Files.readAllBytes(write("t.json", "'lungoFormat':1,'flag':false,", STEP.subList(0, 2)));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        for (byte[] whole : List.of(plain, packed.toByteArray())) {
            for (int length = 2; length < whole.length; length++) {
                lungo("trace", "summary", Files.write(temp.resolve("cut-" + length), Arrays.copyOf(whole, length)))
                        .assertFails(1, "cut off");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `` | is empty
            GGUF | not JSON
            7 | no JSON object
            {'model':'llama'} | traceEvents
            [1,2] | not an object
            {'traceEvents':[{'ph':'X','cat':'v8','ts':1,'dur':1}]} | none of its events
            {'lungoFormat':2,'traceEvents':[]} | Upgrade
            {'lungoFormat':1,'traceEvents':[]} {} | more follows
            {'traceEvents':[{'ph':'X','ts':1e999999999}]} | not a time
            {'traceEvents':[{'ph':'X','ts':'soon'}]} | not a time
            {'traceEvents':[{'ph' 'X'}, {'name':'a later event'}]} | damaged
            """)
    void aForeignOrDamagedFileSaysWhatIsWrong(String content, String problem) throws IOException {
        Path file = Files.writeString(temp.resolve("t.json"), content.replace('\'', '"'));
        lungo("trace", "summary", file).assertFails(1, "t.json", problem);
        lungo("trace", "report", file).assertFails(1, problem);
        assertThat(temp.toFile().list()).containsExactly("t.json");
    }

    @Test
    void anAbsurdEventIsRefused() throws IOException {
        for (String arguments :
                List.of("[".repeat(1000), "[" + "0,".repeat(1 << 20) + "0]", "'" + "x".repeat(9 << 20) + "'")) {
            lungo("trace", "summary", write("t.json", "", List.of("{'args':" + arguments + "}")))
                    .assertFails(1, "8 MB");
        }
    }

    @Test
    void namesBeyondTheLimitAreAddedTogetherAndNoneSteersTheTerminal() throws IOException {
        List<String> events = IntStream.range(0, 20_500)
                .mapToObj(i -> slice("cpu_op", "op\\n\\u001b[2J" + i, 1, 1, i, 1, ""))
                .toList();
        assertThat(lungo("trace", "summary", write("t.json", "", events)).result())
                .containsPattern("\\(all others\\) +500 ")
                .contains("op \\u001b[2J0")
                .doesNotContain("\u001b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            trace | 2 | summary, diff, merge or report
            trace diff FILE | 2 | BEFORE AFTER
            trace summary FILE --align steps | 2 | does not take --align
            trace summary FILE --peak NaN | 2 | above 0
            trace merge FILE | 2 | --output
            trace merge FILE -o FILE | 2 | would replace
            trace report FILE --from 5 --to 2 | 2 | --to
            trace report FILE --from 5 | 1 | lasts only
            trace summary absent.json | 1 | no such file
            trace summary . | 1 | not a plain file
            run MODEL hi --profile-key HTA_NAMES=true | 2 | needs --profile
            run MODEL hi --profile FILE --profile-key HTA_NAMES=perhaps | 2 | true or false
            run --profile FILE hi | 2 | not a trace
            run MODEL hi --profile absent/t.json | 1 | no such file
            """)
    void wrongUseIsExplained(String commandLine, int exitCode, String words) throws IOException {
        Path file = write("t.json", "", STEP);
        String before = Files.readString(file);
        lungo(Stream.of(Cli.words(commandLine))
                        .map(word -> word.equals("FILE") ? file : word)
                        .toArray())
                .assertFails(exitCode, words);
        assertThat(file).hasContent(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run MODEL hi -n 2",
                "score MODEL --tokens TOKENS",
                "bench MODEL -p 4 -n 2 -r 1",
                "inspect MODEL --graph",
                "plans tune MODEL --missed --budget 1"
            })
    void everyCommandThatLoadsAModelCanBeProfiled(String commandLine) {
        Path trace = temp.resolve("t.json.gz");
        Object[] words = Stream.concat(Stream.of(Cli.words(commandLine)), Stream.of("--profile", trace))
                .map(word -> word.equals("TOKENS") ? Cli.LLAMA.resolve("tokens.json") : word)
                .toArray();
        lungo(words).result();
        // An earlier trace may be replaced.
        lungo(words).result();
        assertRow(
                row(
                        lungo("trace", "summary", trace, "--json", "--bandwidth", 1, "--peak", 1)
                                .json(),
                        "operations",
                        "load"),
                Map.of("count", 1.));
    }

    @ParameterizedTest
    @ValueSource(longs = {4_000_000_000_000_000_000L, Long.MAX_VALUE, Long.MIN_VALUE})
    void tracesThatNoClockCanHoldTogetherAreNotMerged(long base) throws IOException {
        Path early = write("0.json", "'distributedInfo':{'rank':0},'baseTimeNanoseconds':-1000,", STEP);
        Path late = write("1.json", "'distributedInfo':{'rank':1},'baseTimeNanoseconds':" + base + ",", STEP);
        Cli.Outcome outcome = lungo("trace", "merge", early, late, "-o", temp.resolve("all.json"));
        assertThat(outcome.exitCode()).isOne();
        assertThat(outcome.err()).contains("over a century apart");
    }

    @Test
    void aCommandThatFailsStillLeavesItsTrace() {
        Cli.Outcome outcome = lungo("run", temp.resolve("absent.gguf"), "hi", "--profile", temp.resolve("t.json"));
        assertThat(outcome.exitCode()).isOne();
        assertThat(outcome.err().lines()).last().asString().contains("absent.gguf");
        assertThat(lungo("trace", "summary", temp.resolve("t.json")).result()).contains("load");
    }

    private static String slice(
            String category, String name, int pid, int tid, int start, int length, String arguments) {
        return "{'ph':'X','cat':'%s','name':'%s','pid':%d,'tid':%d,'ts':%d,'dur':%d,'args':{%s}}"
                .formatted(category, name, pid, tid, start, length, arguments);
    }

    private Path write(String name, String head, List<String> events) throws IOException {
        return Files.writeString(
                temp.resolve(name),
                ("{" + head + "'traceEvents':[" + String.join(",\n", events) + "]}").replace('\'', '"'));
    }

    private static JsonNode row(JsonNode summary, String table, String name) {
        return summary.get(table)
                .valueStream()
                .filter(row -> row.get("name").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static void assertRow(JsonNode row, Map<String, Double> expected) {
        expected.forEach((key, value) -> assertThat(row.required(key).doubleValue())
                .as("%s of %s", key, row)
                .isCloseTo(value, within(1e-9)));
    }
}
