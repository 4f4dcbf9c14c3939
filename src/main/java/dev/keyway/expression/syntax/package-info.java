/** Parses an expression into a tree that has no types yet. */
@NullMarked
package dev.keyway.expression.syntax;

import org.jspecify.annotations.NullMarked;
