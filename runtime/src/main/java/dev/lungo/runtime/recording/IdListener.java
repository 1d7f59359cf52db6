package dev.lungo.runtime.recording;

/** Follows a thread's two stacks of ids, on that thread. It throws nothing. */
public interface IdListener {
    void pushed(boolean annotation, long id);

    void popped(boolean annotation);
}
