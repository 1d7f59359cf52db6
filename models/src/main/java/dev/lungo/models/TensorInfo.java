package dev.lungo.models;

/**
 * A tensor as its file declares it, whether or not Lungo can use it.
 *
 * @param shape the outermost dimension first in both formats, so a matrix is rows by columns
 */
public record TensorInfo(String name, String type, long[] shape, long bytes) {}
