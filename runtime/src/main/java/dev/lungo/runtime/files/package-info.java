/** Writing files whole, and words for what goes wrong with them. */
package dev.lungo.runtime.files;
