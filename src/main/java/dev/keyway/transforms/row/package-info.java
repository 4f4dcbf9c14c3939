/** Moves Beam's rows into batches and back. */
@NullMarked
package dev.keyway.transforms.row;

import org.jspecify.annotations.NullMarked;
