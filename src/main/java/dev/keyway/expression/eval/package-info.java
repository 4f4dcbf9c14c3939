/** Typed nodes that compute a column from a batch. */
@NullMarked
package dev.keyway.expression.eval;

import org.jspecify.annotations.NullMarked;
