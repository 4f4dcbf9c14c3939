/** Aggregate functions, computed in a partial stage and a merging one. */
@NullMarked
package dev.keyway.expression.aggregate;

import org.jspecify.annotations.NullMarked;
