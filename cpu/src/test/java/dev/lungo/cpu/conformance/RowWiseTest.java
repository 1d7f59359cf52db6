package dev.lungo.cpu.conformance;

import static dev.lungo.cpu.conformance.Floats.UNIT;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

class RowWiseTest {
    private static final int[] WIDTHS = {1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 100, 577};

    /** Signs are added. Around 88 a float's exponential overflows, which GELU reaches at about 10. */
    private static final float[] EXTREMES = {
        0,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        1e-20f,
        1,
        9.9f,
        10.1f,
        17,
        87,
        87.5f,
        88,
        88.5f,
        89,
        104,
        1e4f,
        1e13f,
        1e20f,
        1e30f,
        Float.MAX_VALUE,
        Float.POSITIVE_INFINITY,
        Float.NaN
    };

    @EachSubject
    void copiesSumsAndProductsAreExact(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (Op.RowWise op : List.of(new Op.Encode(), new Op.Add(), new Op.Multiply())) {
                for (int width : WIDTHS) {
                    rig.check(op + " of " + width, random -> {
                        float[] x = withExtremes(random, width);
                        float[] y = withExtremes(random, width);
                        Floats.assertSameBits(
                                "output", rig.row(rig.kernels, op, x, y), rig.row(Rig.REFERENCE, op, x, y));
                    });
                }
            }
        }
    }

    @EachSubject
    void activationsMatchTheReference(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (Activation f : Activation.values()) {
                for (int width : WIDTHS) {
                    rig.check(
                            f + " of " + width, random -> activates(rig, f, Floats.gaussian(random, width, 4), random));
                }
                rig.check(
                        f + " from -100 to 100",
                        random -> activates(rig, f, Floats.of(4001, i -> i / 20.0 - 100), random));
                float[] extremes = Floats.of(2 * EXTREMES.length, i -> i % 2 == 0 ? EXTREMES[i / 2] : -EXTREMES[i / 2]);
                rig.check(f + " of extremes", random -> activates(rig, f, extremes, random));
            }
        }
    }

    @EachSubject
    void theOtherNonlinearitiesMatchTheReference(Subject subject) {
        List<Op.RowWise> ops = List.of(
                new Op.Scale(TestWeight.vector(1)),
                new Op.Gelu(),
                new Op.SoftCap(1),
                new Op.SoftCap(30),
                new Op.SigmoidGate(false),
                new Op.SigmoidGate(true),
                new Op.ClampedGate(1.702f, 7));
        try (Rig rig = new Rig(subject)) {
            for (Op.RowWise op : ops) {
                for (int width : WIDTHS) {
                    rig.check(op.getClass().getSimpleName() + ops.indexOf(op) + " of " + width, random -> {
                        float[] x = Floats.of(
                                width,
                                i -> i % 5 == 4
                                        ? Math.copySign(
                                                EXTREMES[random.nextInt(EXTREMES.length - 3)], random.nextGaussian())
                                        : i == 16 ? Float.NaN : 4 * random.nextGaussian());
                        float[] y = Floats.gaussian(
                                random, op instanceof Op.Scale || op.equals(new Op.SigmoidGate(true)) ? 1 : width, 5);
                        float[] expected = rig.row(Rig.REFERENCE, op, x, y);
                        // A logistic function is within a few units of its greatest value, which these multiply.
                        Floats.assertClose(
                                "output",
                                rig.row(rig.kernels, op, x, y),
                                i -> expected[i],
                                i -> Float.MIN_NORMAL
                                        + 8
                                                * UNIT
                                                * switch (op) {
                                                    case Op.SoftCap(float cap) -> cap;
                                                    case Op.ClampedGate(float _, float limit) ->
                                                        (limit + 1) * Math.min(Math.abs(x[i]), limit);
                                                    case Op.Scale _ -> 0;
                                                    default -> Math.abs(x[i]);
                                                });
                    });
                }
            }
        }
    }

    @EachSubject
    void aScaledRowIsAddedInPlace(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (int width : WIDTHS) {
                rig.check(width, random -> {
                    float[] start = Floats.gaussian(random, width, 1);
                    float[] x = Floats.gaussian(random, width, 1);
                    MemorySegment total = rig.memory.buffer("total", 4L * width).copyFrom(MemorySegment.ofArray(start));
                    rig.kernels
                            .addScaled(width)
                            .run(total.address(), rig.memory.input("row", x), rig.memory.input("factor", new float[] {
                                0.25f
                            }));
                    Floats.assertSameBits(
                            "total", total.toArray(JAVA_FLOAT), Floats.of(width, i -> start[i] + x[i] / 4));
                });
            }
        }
    }

    @EachSubject
    void normsMatchTheReference(Subject subject) {
        // Mean and spread: usual, zero, constant, far off centre, and near both ends of what squares can hold.
        double[][] distributions = {{0, 1}, {0, 0}, {3, 0}, {100, 1}, {0, 1e-3}, {0, 1e-25}, {0, 1e17}};
        try (Rig rig = new Rig(subject)) {
            for (Op.Norm norm : norms()) {
                int size = norm.scale().columns();
                for (int heads : new int[] {1, 3}) {
                    for (double[] d : distributions) {
                        String name = "%s, bias %b, epsilon %s, %d heads of %d, %s"
                                .formatted(
                                        norm.kind(),
                                        norm.bias() != null,
                                        norm.epsilon(),
                                        heads,
                                        size,
                                        Arrays.toString(d));
                        rig.check(
                                name,
                                random -> normalises(
                                        rig,
                                        norm,
                                        Floats.of(heads * size, _ -> d[0] + d[1] * random.nextGaussian()),
                                        Floats.gaussian(random, norm.weights().size() * size, 1)));
                    }
                }
            }
        }
    }

    @EachSubject
    void rotationsMatchTheReference(Subject subject) {
        // Head size and rotated pairs.
        int[][] shapes = {
            {2, 1}, {3, 1}, {7, 3}, {16, 8}, {18, 9}, {33, 4}, {34, 17}, {64, 32}, {80, 10}, {127, 41}, {256, 128}
        };
        try (Rig rig = new Rig(subject)) {
            for (Rope.Pairing pairing : Rope.Pairing.values()) {
                for (int[] shape : shapes) {
                    for (int heads : new int[] {1, 3}) {
                        rig.check("%s, %d heads of %s".formatted(pairing, heads, Arrays.toString(shape)), random -> {
                            Op.Rotate op = new Op.Rotate(new Rope(new float[shape[1]], 1, pairing), shape[0]);
                            float[] x = Floats.of(
                                    heads * shape[0],
                                    _ -> Math.scalb(random.nextGaussian(), heads == 1 ? 0 : random.nextInt(-100, 100)));
                            float[] table = Floats.gaussian(random, 4 * shape[1], 1);
                            float[] expected = rig.row(Rig.REFERENCE, op, x, table);
                            float[] magnitudes = rig.row(Rig.REFERENCE, op, magnitudes(x), magnitudes(table));
                            Floats.assertClose(
                                    "output",
                                    rig.row(rig.kernels, op, x, table),
                                    i -> expected[i],
                                    i -> 3 * UNIT * magnitudes[i]);
                        });
                    }
                }
            }
        }
    }

    private static void activates(Rig rig, Activation f, float[] x, Random random) {
        for (Op.RowWise op : List.of(new Op.Activate(f), new Op.Gate(f))) {
            float[] y = Floats.of(x.length, _ -> random.nextFloat(-1, 1));
            float[] expected = rig.row(Rig.REFERENCE, op, x, y);
            Floats.assertClose(op.toString(), rig.row(rig.kernels, op, x, y), i -> expected[i], i -> {
                // The exponent's five roundings are absolute errors, and so relative ones of a small result.
                double exponent = Math.clamp(-x[i] * (f.linear() + f.cubic() * x[i] * x[i]), 1, 89);
                // Where the result is all but zero, the reference's 1 + tanh cancels and floats underflow.
                return (5 * exponent + 8) * UNIT * Math.abs(expected[i])
                        + Math.min(Math.abs(x[i]), 100) * 0x1p-52
                        + Float.MIN_VALUE;
            });
        }
    }

    private static void normalises(Rig rig, Op.Norm norm, float[] x, float[] parameters) {
        int size = norm.scale().columns();
        float[] expected = rig.row(Rig.REFERENCE, norm, x, parameters);
        double[] tolerance = new double[x.length];
        for (int start = 0; start < x.length; start += size) {
            double[] head =
                    IntStream.range(start, start + size).mapToDouble(i -> x[i]).toArray();
            boolean centred = norm.kind() == Op.Norm.Kind.LAYER;
            double mean = centred ? Arrays.stream(head).sum() / size : 0;
            double spread = Math.sqrt(
                    Arrays.stream(head).map(v -> (v - mean) * (v - mean)).sum() / size + norm.epsilon());
            // The mean's error shifts every deviation, and adds its square to the variance.
            double shift = centred ? UNIT * Arrays.stream(head).map(Math::abs).sum() / spread : 0;
            double relative = (size / 2.0 + 8) * UNIT + shift * shift;
            for (int i = 0; i < size; i++) {
                tolerance[start + i] = Math.abs(parameters[i]) * (shift + Math.abs(head[i] - mean) / spread * relative)
                        + 2 * UNIT * Math.abs(expected[start + i]);
            }
        }
        Floats.assertClose("output", rig.row(rig.kernels, norm, x, parameters), i -> expected[i], i -> tolerance[i]);
    }

    private static List<Op.Norm> norms() {
        List<Op.Norm> norms = new ArrayList<>();
        for (int size : WIDTHS) {
            Weight vector = TestWeight.vector(size);
            for (Op.Norm.Kind kind : Op.Norm.Kind.values()) {
                norms.add(new Op.Norm(kind, vector, null, 1e-5f));
                norms.add(new Op.Norm(kind, vector, null, 1e-6f));
                norms.add(new Op.Norm(kind, vector, vector, 1e-5f));
            }
        }
        return norms;
    }

    private static float[] withExtremes(Random random, int width) {
        return Floats.of(
                width,
                _ -> random.nextBoolean()
                        ? random.nextGaussian()
                        : Math.copySign(EXTREMES[random.nextInt(EXTREMES.length)], random.nextGaussian()));
    }

    private static float[] magnitudes(float[] x) {
        return Floats.of(x.length, i -> Math.abs(x[i]));
    }
}
