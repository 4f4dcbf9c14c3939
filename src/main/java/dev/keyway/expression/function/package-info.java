/** The operators and the built-in functions. */
@NullMarked
package dev.keyway.expression.function;

import org.jspecify.annotations.NullMarked;
