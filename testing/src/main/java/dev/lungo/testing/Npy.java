package dev.lungo.testing;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads reference results as NumPy saves them. */
public final class Npy {
    private static final Pattern MATRIX =
            Pattern.compile("'<f4', 'fortran_order': False, 'shape': \\((\\d+), (\\d+)\\)");

    private Npy() {}

    public static float[][] matrix(Path path) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
        byte[] header = new byte[file.position(8).getShort()];
        file.get(header);
        Matcher shape = MATRIX.matcher(new String(header, StandardCharsets.US_ASCII));
        if (!shape.find()) {
            throw new IOException(path + " is not a matrix of float32.");
        }
        float[][] rows = new float[Integer.parseInt(shape.group(1))][Integer.parseInt(shape.group(2))];
        FloatBuffer floats = file.asFloatBuffer();
        for (float[] row : rows) {
            floats.get(row);
        }
        return rows;
    }
}
