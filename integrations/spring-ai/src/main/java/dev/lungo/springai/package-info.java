/** Spring AI's chat and embedding models, run by Lungo in this JVM. */
@NullMarked
package dev.lungo.springai;

import org.jspecify.annotations.NullMarked;
