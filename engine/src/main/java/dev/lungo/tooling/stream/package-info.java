/** A reply as the engine hands it out, token by token. */
package dev.lungo.tooling.stream;
