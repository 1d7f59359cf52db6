package dev.lungo.app;

/** One of the commands. Its fields hold the parsed arguments; it fails by throwing. */
interface Subcommand {
    String MODEL_HELP = "A GGUF file, a folder of safetensors, org/name, or org/name:Q4_K_M.";

    void run(Console console);
}
