package dev.lungo.langchain4j;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.langchain4j.model.output.structured.Description;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Ordinary types, from which AiServices makes schemas. */
final class Shapes {
    private Shapes() {}

    enum Mood {
        GLAD,
        SAD
    }

    record Address(@JsonProperty(required = true) String city, String street) {}

    @Description("A \"person\",\n\tas C:\\people has them.")
    record Person(
            @Description("The given name.") String name,
            int age,
            double height,
            boolean awake,
            Mood mood,
            Address home,
            List<Address> earlier,
            Set<String> tags,
            UUID id,
            LocalDate born) {}

    record Tally(Map<String, Integer> counts) {}

    record Tree(String label, List<Tree> below) {}

    record Link(int value, Link next) {}

    sealed interface Sum {}

    record Term(int value) implements Sum {}

    record Plus(Sum left, Sum right) implements Sum {}
}
