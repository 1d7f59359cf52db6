/** Sets up Lungo's models for Spring AI from the properties under {@code spring.ai.lungo}. */
@NullMarked
package dev.lungo.springai.boot;

import org.jspecify.annotations.NullMarked;
