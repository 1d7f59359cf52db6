package dev.lungo.app;

import dev.lungo.LungoException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Keeps one model's logits in a temporary file, and then measures how far they are from a reference's. */
final class Comparison implements AutoCloseable {
    private final FileChannel channel;
    private final FloatRows kept;
    private float[] row = new float[0];
    private int positions;
    private int agreements;
    private double klSum;

    Comparison() {
        try {
            channel = FileChannel.open(
                    Files.createTempFile("lungo-logits", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw spoolFailure(e);
        }
        kept = new FloatRows(channel);
    }

    void keep(float[] logits) {
        try {
            kept.append(logits);
        } catch (IOException e) {
            throw spoolFailure(e);
        }
    }

    /** Takes the reference's logits at the next position. */
    void compareNext(float[] reference) {
        if (row.length != reference.length) {
            row = new float[reference.length];
        }
        try {
            kept.read(positions++, row);
        } catch (IOException e) {
            throw spoolFailure(e);
        }
        agreements += likeliest(reference) == likeliest(row) ? 1 : 0;
        double referenceTotal = logSumExp(reference);
        double rowTotal = logSumExp(row);
        for (int i = 0; i < row.length; i++) {
            double logP = reference[i] - referenceTotal;
            if (logP != Double.NEGATIVE_INFINITY) {
                klSum += Math.exp(logP) * (logP - (row[i] - rowTotal));
            }
        }
    }

    /** KL(reference || kept), in nats. */
    double meanKl() {
        return klSum / positions;
    }

    double top1Agreement() {
        return (double) agreements / positions;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw spoolFailure(e);
        }
    }

    private static int likeliest(float[] logits) {
        int best = 0;
        for (int i = 1; i < logits.length; i++) {
            if (logits[i] > logits[best]) {
                best = i;
            }
        }
        return best;
    }

    private static double logSumExp(float[] logits) {
        double largest = logits[likeliest(logits)];
        double sum = 0;
        for (float logit : logits) {
            sum += Math.exp(logit - largest);
        }
        return largest + Math.log(sum);
    }

    private static LungoException spoolFailure(IOException cause) {
        String folder = System.getProperty("java.io.tmpdir");
        return Errors.cannot(
                "keep the logits in " + folder + " (LUNGO_JAVA_OPTS=-Djava.io.tmpdir=DIR moves them)", cause);
    }
}
