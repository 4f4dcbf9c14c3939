/** Rows that wait on a local disk, so that the heap holds only some of them at a time. */
@NullMarked
package dev.keyway.spill;

import org.jspecify.annotations.NullMarked;
