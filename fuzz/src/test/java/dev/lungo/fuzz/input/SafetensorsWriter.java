package dev.lungo.fuzz.input;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays tensors out one after another, so that an edited shape still has offsets that fit it. */
final class SafetensorsWriter {
    private SafetensorsWriter() {}

    static FileImage write(Object tensors) {
        Map<String, Object> header = new LinkedHashMap<>();
        long end = 0;
        for (TensorEntry tensor : TensorEntry.allIn(tensors)) {
            Map<Object, Object> fields = new LinkedHashMap<>(tensor.fields());
            fields.putIfAbsent("data_offsets", List.of(end, end + tensor.bytes()));
            header.put(tensor.name(), fields);
            end += tensor.bytes();
        }
        byte[] json = Trees.json(tensors instanceof Map ? header : tensors);
        ByteBuffer head = ByteBuffer.allocate(Long.BYTES + json.length).order(ByteOrder.LITTLE_ENDIAN);
        return new FileImage(head.putLong(json.length).put(json).array(), end);
    }
}
