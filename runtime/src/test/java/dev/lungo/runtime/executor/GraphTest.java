package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphTest {
    private static final int NONE = 0;
    private static final int SCHEDULING = 1;
    private static final int EXECUTION = 2;

    private final Resource world = Resource.communicator("world", _ -> {});

    private static List<Thunk> workedExample() {
        int x = 0;
        int a = 1;
        int c = 4;
        return List.of(
                thunk("t0").reads(x).writes(a),
                thunk("t1").reads(a).writes(2),
                thunk("t2").reads(a).writes(3),
                thunk("t3").uses(BufferUse.read(0, 16, 16)).writes(c),
                thunk("t4").reads(x).writes(a),
                thunk("t5").reads(a, c).writes(x));
    }

    @Test
    void reusedBufferAndHalvesReduceToTheKnownGraph() {
        Graph graph = new Graph(workedExample());
        assertThat(edges(graph)).containsExactly("0>1", "0>2", "1>3", "1>4", "2>3", "2>4", "3>5", "4>5");
        assertThat(graph.reach).containsExactly(5, 3, 3, 1, 1, 0);
        assertThat(ThunkExecutor.of(workedExample()).predecessors(5)).containsExactly(3, 4);
    }

    @Test
    void dumpShowsDependenciesSourcesSinksAndPriorities() {
        assertThat(ThunkExecutor.of(workedExample(), CONCURRENT).dump()).isEqualTo("""
                6 thunks, concurrent
                #0 t0 (test) after [] priority 5 source
                #1 t1 (test) after [0] priority 3
                #2 t2 (test) after [0] priority 3
                #3 t3 (test) after [1, 2] priority 1
                #4 t4 (test) after [1, 2] priority 1
                #5 t5 (test) after [3, 4] priority 0 sink
                """);
    }

    @Test
    void executionEdgeSurvivesAPathThatBeginsWithASchedulingEdge() {
        List<Thunk> thunks = List.of(
                thunk("0").writes(world).writes(0),
                thunk("1").writes(world).writes(1),
                thunk("2").reads(0, 1));
        assertThat(edges(new Graph(thunks))).containsExactly("0~1", "0>2", "1>2");
    }

    @Test
    void executionEdgeFallsToAPathThatOnlyBeginsWithAnExecutionEdge() {
        List<Thunk> thunks = List.of(
                thunk("0").writes(0),
                thunk("1").reads(0).writes(world),
                thunk("2").reads(0).writes(world));
        assertThat(edges(new Graph(thunks))).containsExactly("0>1", "1~2");
    }

    @ParameterizedTest
    @CsvSource({"0,8,8,8,false", "0,9,8,8,true", "8,0,8,0,true", "8,0,9,0,false", "0,8,8,0,false", "0,8,4,0,false"})
    void rangesConflictWhenTheyShareAByteOrAreIdentical(
            long from, long length, long otherFrom, long otherLength, boolean conflict) {
        Graph graph = new Graph(List.of(
                thunk("0").uses(BufferUse.write(0, from, length)),
                thunk("1").uses(BufferUse.read(0, otherFrom, otherLength))));
        assertThat(graph.isChain()).isEqualTo(conflict);
    }

    @Test
    void reducedGraphEqualsThatOfComparingEveryPair() {
        for (int seed = 0; seed < 3000; seed++) {
            List<Thunk> thunks = randomThunks(new Random(seed * 7919L));
            int size = thunks.size();
            int[][] strength = new int[size][size];
            boolean[][] reaches = new boolean[size][size];
            List<String> expected = new ArrayList<>();
            long[] priorities = new long[size];
            for (int a = size - 1; a >= 0; a--) {
                for (int b = a + 1; b < size; b++) {
                    strength[a][b] = conflict(thunks.get(a), thunks.get(b));
                    for (int c = b; c < size && strength[a][b] != NONE; c++) {
                        reaches[a][c] |= c == b || reaches[b][c];
                    }
                }
            }
            for (int a = 0; a < size; a++) {
                for (int c = a + 1; c < size; c++) {
                    boolean kept = strength[a][c] != NONE;
                    for (int b = a + 1; b < c; b++) {
                        kept &= !(strength[a][b] >= strength[a][c] && reaches[b][c]);
                    }
                    if (kept) {
                        expected.add(a + (strength[a][c] == EXECUTION ? ">" : "~") + c);
                    }
                    priorities[a] += reaches[a][c] ? 1 : 0;
                }
            }
            Graph graph = new Graph(thunks);
            assertThat(edges(graph)).as("seed %d", seed).isEqualTo(expected);
            assertThat(graph.reach).as("seed %d", seed).isEqualTo(priorities);
        }
    }

    @Test
    void longListIsBuiltAndRunWithoutRecursion() {
        AtomicInteger executed = new AtomicInteger();
        List<TestThunk> twoChains = IntStream.range(0, 30_000)
                .mapToObj(i -> thunk("t").writes(i % 2).does(_ -> executed.incrementAndGet()))
                .toList();
        ThunkExecutor.of(twoChains, CONCURRENT).run(page(), RunOptions.defaults());
        assertThat(executed).hasValue(30_000);
    }

    private static List<String> edges(Graph graph) {
        List<String> edges = new ArrayList<>();
        for (int node = 0; node < graph.size(); node++) {
            for (int edge : graph.successors[node]) {
                edges.add(node + (Graph.isScheduling(edge) ? "~" : ">") + Graph.node(edge));
            }
        }
        return edges;
    }

    private static int conflict(Thunk first, Thunk second) {
        for (BufferUse a : first.bufferUses()) {
            for (BufferUse b : second.bufferUses()) {
                boolean identical = a.offset() == b.offset() && a.length() == b.length();
                boolean shareAByte = Math.max(a.offset(), b.offset()) < Math.min(a.end(), b.end());
                if (a.allocation() == b.allocation() && (a.writes() || b.writes()) && (identical || shareAByte)) {
                    return EXECUTION;
                }
            }
        }
        int strongest = NONE;
        for (ResourceUse a : first.resourceUses()) {
            for (ResourceUse b : second.resourceUses()) {
                if (a.resource().equals(b.resource()) && (a.access() == Access.WRITE || b.access() == Access.WRITE)) {
                    strongest =
                            Math.max(strongest, a.resource().kind() == Resource.Kind.TOKEN ? EXECUTION : SCHEDULING);
                }
            }
        }
        return strongest;
    }

    private List<Thunk> randomThunks(Random random) {
        List<Resource> resources = List.of(world, Resource.communicator("world", _ -> {}), Resource.token("token"));
        int space = random.nextInt(2, 60);
        int mostResources = random.nextInt(3);
        List<Thunk> thunks = new ArrayList<>();
        for (int left = random.nextInt(40); left > 0; left--) {
            TestThunk next = thunk("t");
            for (int uses = random.nextInt(4); uses > 0; uses--) {
                next.uses(new BufferUse(
                        random.nextInt(2),
                        random.nextInt(space),
                        random.nextInt(8),
                        Access.values()[random.nextInt(2)]));
            }
            for (int uses = random.nextInt(mostResources + 1); uses > 0; uses--) {
                next.uses(new ResourceUse(resources.get(random.nextInt(3)), Access.values()[random.nextInt(2)]));
            }
            thunks.add(next);
        }
        return thunks;
    }
}
