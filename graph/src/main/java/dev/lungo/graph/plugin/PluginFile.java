package dev.lungo.graph.plugin;

import dev.lungo.runtime.collectives.DataType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A serialised op, in {@link java.io.DataOutput}'s encoding. Constants go by name, and a list follows its length. */
final class PluginFile {
    private static final String MAGIC = "lungo-plugin";
    private static final int VERSION = 1;
    private static final int MAX_DEPTH = 200;

    private interface Writer<T> {
        void write(T item) throws IOException;
    }

    private interface Reader<T> {
        T read() throws IOException;
    }

    private PluginFile() {}

    static byte[] write(PluginOp op) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(MAGIC);
            out.writeInt(VERSION);
            for (String part :
                    List.of(op.id().name(), op.id().version(), op.id().namespace())) {
                out.writeUTF(part);
            }
            writeList(out, Hooks.runtime(op.plugin).fieldsToSerialise().values.entrySet(), field -> {
                out.writeUTF(field.getKey());
                out.writeUTF(field.getValue().type().name());
                writeList(out, Arrays.stream(field.getValue().words()).boxed().toList(), out::writeLong);
            });
            write(out, op.wiring);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(DataOutputStream out, Wiring wiring) throws IOException {
        for (List<Extent> extents : List.of(wiring.least(), wiring.most())) {
            writeList(out, extents, extent -> {
                writeList(out, extent.shape(), out::writeLong);
                writeList(out, extent.values(), out::writeLong);
            });
        }
        writeList(out, wiring.outputShapes(), shape -> writeList(out, shape, dim -> write(out, dim)));
        writeList(out, wiring.formats(), format -> {
            out.writeUTF(format.type().name());
            out.writeUTF(format.layout().name());
        });
        out.writeLong(wiring.workspaceBytes());
        out.writeInt(wiring.tactic());
    }

    private static void write(DataOutputStream out, Dim dim) throws IOException {
        out.writeUTF(dim.kind.name());
        out.writeLong(dim.first);
        out.writeInt(dim.second);
        writeList(out, dim.operands, operand -> write(out, operand));
    }

    private static <T> void writeList(DataOutputStream out, Collection<T> items, Writer<T> writer) throws IOException {
        out.writeInt(items.size());
        for (T item : items) {
            writer.write(item);
        }
    }

    static PluginOp read(byte[] bytes, PluginRegistry registry) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            int version = in.readUTF().equals(MAGIC) ? in.readInt() : 0;
            if (version != VERSION) {
                throw new PluginException(
                        version == 0
                                ? "These bytes are not a serialised plugin."
                                : "A serialised plugin has format %d, and this version reads %d."
                                        .formatted(version, VERSION));
            }
            PluginId id = new PluginId(in.readUTF(), in.readUTF(), in.readUTF());
            FieldValues fields = readFields(in);
            Wiring wiring = readWiring(in);
            if (!wiring.isSound()) {
                throw damaged("its shapes and formats do not fit together");
            }
            Plugin plugin = registry.create(id, fields, PluginCreator.Phase.RUNTIME);
            return Hooks.call(id, "loaded", () -> new PluginOp(plugin, wiring));
        } catch (IOException e) {
            throw new PluginException("A serialised plugin is cut short or damaged.", e);
        }
    }

    private static FieldValues readFields(DataInputStream in) throws IOException {
        Map<String, FieldValues.Value> values = new TreeMap<>();
        for (int count = in.readInt(); count > 0; count--) {
            values.put(
                    in.readUTF(),
                    new FieldValues.Value(
                            readConstant(in, Field.Type.values()),
                            readList(in, in::readLong).stream()
                                    .mapToLong(word -> word)
                                    .toArray()));
        }
        return new FieldValues(values);
    }

    private static Wiring readWiring(DataInputStream in) throws IOException {
        Reader<Extent> extent = () -> new Extent(readList(in, in::readLong), readList(in, in::readLong));
        return new Wiring(
                readList(in, extent),
                readList(in, extent),
                readList(in, () -> readList(in, () -> readDim(in, 0))),
                readList(
                        in,
                        () -> new Format(
                                readConstant(in, DataType.values()), readConstant(in, Format.Layout.values()))),
                in.readLong(),
                in.readInt());
    }

    private static Dim readDim(DataInputStream in, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw damaged("a shape's expression is nested more than " + MAX_DEPTH + " deep");
        }
        return new Dim(
                readConstant(in, Dim.Kind.values()),
                in.readLong(),
                in.readInt(),
                readList(in, () -> readDim(in, depth + 1)));
    }

    private static <T extends Enum<T>> T readConstant(DataInputStream in, T[] known) throws IOException {
        String name = in.readUTF();
        return Arrays.stream(known)
                .filter(constant -> constant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> damaged("it has another name where one of " + Arrays.toString(known) + " belongs"));
    }

    private static PluginException damaged(String problem) {
        return new PluginException("A serialised plugin is damaged: " + problem + ". Build it again.");
    }

    private static <T> List<T> readList(DataInputStream in, Reader<T> reader) throws IOException {
        List<T> items = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            items.add(reader.read());
        }
        return List.copyOf(items);
    }
}
