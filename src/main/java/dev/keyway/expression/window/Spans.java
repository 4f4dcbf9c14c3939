package dev.keyway.expression.window;

/**
 * For each row of a page, a run of positions: where it starts, and where it ends without including
 * that.
 */
record Spans(long[] starts, long[] ends) {}
