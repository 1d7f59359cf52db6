package dev.lungo.cpu.kernel;

/** One way to multiply. It suits every matrix with the type and shape of the one that offered it. */
public interface ProductPlan {
    /** Its name in the plan store. */
    String tag();

    Product bind(Matrix matrix);
}
