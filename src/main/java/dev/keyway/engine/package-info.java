/** Flows of batches through stages, and the tasks that run them. */
@NullMarked
package dev.keyway.engine;

import org.jspecify.annotations.NullMarked;
