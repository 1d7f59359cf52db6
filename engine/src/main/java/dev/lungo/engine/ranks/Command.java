package dev.lungo.engine.ranks;

import dev.lungo.graph.backend.Program;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Work;

/** What rank 0 tells the others to do next. It travels as two broadcasts: its kind and length, and its words. */
record Command(Kind kind, int[] words) {
    enum Kind {
        STEP,
        COPY_SEAT,
        POISON,
        POISON_SEAT,
        STOP
    }

    void send(ProcessGroup world) {
        Work head = world.issue(
                Call.broadcast(Buffer.of(kind.ordinal(), words.length), 0).labelled("the next command"));
        world.run(Call.broadcast(Buffer.of(words), 0).labelled(kind.name()));
        head.await();
    }

    /** Waits for as long as rank 0 is alive. */
    static Command receive(ProcessGroup world) {
        int[] head = new int[2];
        world.run(
                Call.broadcast(Buffer.of(head), 0).labelled("the next command").patiently());
        Command command = new Command(Kind.values()[head[0]], new int[head[1]]);
        world.run(Call.broadcast(Buffer.of(command.words), 0).labelled(command.kind.name()));
        return command;
    }

    void runOn(Program program) {
        switch (kind) {
            case STEP -> {
                program.step().decode(words);
                program.run();
            }
            case POISON -> program.poison(words[0]);
            case POISON_SEAT -> program.poisonSeat(words[0]);
            case COPY_SEAT -> program.copySeat(words[0], words[1], words[2]);
            case STOP -> {}
        }
    }
}
