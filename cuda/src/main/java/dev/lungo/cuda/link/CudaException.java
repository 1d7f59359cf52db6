package dev.lungo.cuda.link;

/** A refusal or failure of the GPU or of one of NVIDIA's libraries. The message is written for the user. */
public final class CudaException extends IllegalStateException {
    public CudaException(String message) {
        super(message);
    }

    public CudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
