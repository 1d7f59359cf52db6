/** Carries packets between ranks. It knows nothing of groups or operations. */
package dev.lungo.runtime.collectives.wire;
