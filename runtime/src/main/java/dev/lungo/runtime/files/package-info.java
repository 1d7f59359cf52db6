/** Words for what goes wrong with files. */
package dev.lungo.runtime.files;
