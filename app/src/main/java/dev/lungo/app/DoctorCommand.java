package dev.lungo.app;

import dev.lungo.tooling.Downloads;
import dev.lungo.tooling.Machine;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
        description = "Show what this machine offers, which kernels will run, and why not faster ones.",
        abbreviateSynopsis = true)
final class DoctorCommand implements Subcommand {
    @Override
    public void run(Console console) {
        Map<String, String> rows = new LinkedHashMap<>();
        rows.put("Lungo", Main.version());
        rows.putAll(Machine.survey());
        rows.putAll(Downloads.survey());
        console.printTable(rows);
    }
}
