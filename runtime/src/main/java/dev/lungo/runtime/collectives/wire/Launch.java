package dev.lungo.runtime.collectives.wire;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a launcher has told this process.
 *
 * @param libraries the names under which the launcher's own MPI may be found
 */
public record Launch(int rank, int size, List<String> libraries) {
    private static final List<String> OPEN_MPI = List.of("libmpi.so.40");
    private static final List<String> MPICH = List.of("libmpich.so.12", "libmpi.so.12");

    public static Optional<Launch> of(Map<String, String> environment) {
        return read(environment, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", OPEN_MPI)
                .or(() -> read(environment, "PMI_RANK", "PMI_SIZE", MPICH))
                .or(() -> read(environment, "PMIX_RANK", "SLURM_STEP_NUM_TASKS", OPEN_MPI));
    }

    private static Optional<Launch> read(
            Map<String, String> environment, String rank, String size, List<String> usual) {
        String own = environment.getOrDefault("LUNGO_MPI_LIBRARY", "");
        String numbers = environment.get(rank) + " " + environment.get(size);
        return numbers.matches("\\d{1,9} \\d{1,9}")
                ? Optional.of(new Launch(
                        Integer.parseInt(numbers.substring(0, numbers.indexOf(' '))),
                        Integer.parseInt(numbers.substring(numbers.indexOf(' ') + 1)),
                        own.isBlank() ? usual : List.of(own)))
                : Optional.empty();
    }
}
