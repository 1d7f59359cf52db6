package dev.lungo.examples.engine;

import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;

/** A reply as a record. The model can write only what the record's components allow. */
public final class TypedReply {
    public record Person(String name, int age) {}

    private TypedReply() {}

    public static void main(String[] arguments) {
        String name = arguments.length > 0 ? arguments[0] : "HuggingFaceTB/SmolLM2-360M-Instruct";
        try (Model model =
                Lungo.load(name, LoadOptions.builder().quantize("q8_0").build())) {
            Person ada = model.chat("Ada is 36 years old. Give her name and age as JSON.", Person.class);
            System.out.println(ada);
        }
    }
}
