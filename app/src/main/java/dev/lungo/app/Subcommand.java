package dev.lungo.app;

import dev.lungo.Lungo;

/** One of the commands. Its fields hold the parsed arguments; it fails by throwing. */
interface Subcommand {
    String MODEL_HELP = "A GGUF file, a folder of safetensors, org/name, or org/name:Q4_K_M.";

    void run(Console console);

    /** The model that it loads, if it is one that can be spread over processes. */
    default String sharedModel() {
        throw new UsageException("This command cannot run on several processes. Start it without mpirun or srun.");
    }

    /** What it does on the ranks after the first, which have no input or output. */
    default void follow(LoadFlags flags, Console console) {
        var _ = Lungo.follow(sharedModel(), flags.options(console));
    }
}
