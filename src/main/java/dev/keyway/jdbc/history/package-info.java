/** Keeps the versions of a slowly changing dimension. */
@NullMarked
package dev.keyway.jdbc.history;

import org.jspecify.annotations.NullMarked;
