/** Moves batches from one task to another, for a shuffle or a broadcast. */
@NullMarked
package dev.keyway.engine.exchange;

import org.jspecify.annotations.NullMarked;
