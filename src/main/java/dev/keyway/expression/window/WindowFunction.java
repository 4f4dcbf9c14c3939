package dev.keyway.expression.window;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.spill.PagedRows;
import java.util.function.Function;

/**
 * One column to compute over a window.
 *
 * @param start begins on some sorted rows, and gives what computes their pages, one after another
 */
record WindowFunction(Type type, Function<PagedRows, Function<Page, Column>> start) {}
