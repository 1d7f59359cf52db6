package dev.lungo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Jazzer on each parser in turn. */
@Tag("long")
class CampaignTest {
    static Stream<Parser> chosen() {
        String names = System.getProperty("fuzz.targets", "");
        return names.isEmpty()
                ? Stream.of(Parser.values())
                : Stream.of(names.toUpperCase(Locale.ROOT).split(",")).map(Parser::valueOf);
    }

    // Jazzer ends by itself, also when an input hangs.
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    @ParameterizedTest
    @MethodSource("chosen")
    void eachInputGivesAResultOrANamedError(Parser parser) throws Exception {
        Campaign.Outcome outcome = new Campaign(parser.target, parser.guides(), parser.folder("campaigns"))
                .run("-max_total_time=" + Integer.parseInt(System.getProperty("fuzz.seconds", "300")));
        System.out.println(parser + ": " + outcome.summary());
        assertThat(outcome.faults()).isEmpty();
        assertThat(outcome.summary()).as("some inputs get through the parser").containsPattern("Accepted [1-9]");
    }
}
