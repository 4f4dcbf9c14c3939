/** The computed columns of a {@code derive} step. */
@NullMarked
package dev.keyway.expression.derive;

import org.jspecify.annotations.NullMarked;
